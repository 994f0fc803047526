/* Where pods can go. The rules use this too, as a second opinion on the planner's. */
#pragma once

#include "world.h"

#define REFUSAL_MESSAGE "an extender refuses every node"

typedef struct {
    Object *node; /* NULL for one that is only imagined */
    const char *pool;
    int64_t free_millicores;
    bool is_ready, is_closed, is_shunned; /* closed by the taint or a cordon; softly tainted */
    int64_t pods[MOST_WORKLOADS], ending_pods[MOST_WORKLOADS];
} Seat;

/* Every node, with what is on it. */
typedef struct {
    Seat items[48];
    size_t count;
} Floor;

typedef enum {
    FLOOR_AS_IT_IS,
    FLOOR_ONCE_PODS_HAVE_ENDED,
} FloorView;

void floor_read(Floor *floor, int64_t version, FloorView view);
Seat *floor_find(Floor *floor, const Object *node);

/* Adds a new node of the group, with its daemons. */
Seat *floor_add_node(Floor *floor, const SimGroup *group);

bool floor_fits(const Floor *floor, const Seat *seat, const SimWorkload *workload);
bool floor_fits_pod(const Floor *floor, const Seat *seat, const Object *pod);
void seat_add_pod(Seat *seat, const Object *pod);
void seat_add_pods(Seat *seat, const SimWorkload *workload, int64_t count);

void scheduler_step(void);
