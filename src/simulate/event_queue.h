/* What is going to happen in a simulated cluster, in the order of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

typedef struct SimCluster SimCluster;

/* An event cannot be cancelled, so one whose subject may go first names it by a number. */
typedef struct Event {
    int64_t time;
    void (*happen)(SimCluster *cluster, const struct Event *event);
    void *subject;
    int64_t number;
    int64_t serial; /* events of one time happen in the order in which they were added */
} Event;

/* Set `arena` and zero the rest. */
typedef struct {
    Arena *arena;
    LIST(Event) heap;
    int64_t added;
} EventQueue;

void event_queue_add(EventQueue *events, Event event);

/* INT64_MAX if there is none. */
int64_t event_queue_next_time(const EventQueue *events);
Event event_queue_take(EventQueue *events);
