/* The watches that a loop holds open between its passes, and the events that trigger a pass. */
#pragma once

#include "kube/watch.h"
#include "store/db.h"

typedef struct {
    int64_t address; /* as in the table positions */
    KubeWatch *watch;
    bool is_of_pods, is_wanted;
} HeldWatch;

/* A zeroed WatchSet holds none, and so does one that has been cleared. */
typedef struct {
    Arena arena;
    LIST(HeldWatch) held;
} WatchSet;

void watch_set_clear(WatchSet *watches);

/* NULL if there is none. */
KubeWatch *watch_set_find(const WatchSet *watches, int64_t address);

/* After a pass, call the first for each kind that it recorded, with the version that it reached.
 * The second then closes the watches of all other kinds. */
void watch_set_watch(WatchSet *watches, int64_t address, const KubeFeed *feed, int64_t version);
void watch_set_close_unwanted(WatchSet *watches);

/* Polls the watches until `end_ms` of clock_steady_ms, or until a pass is needed sooner. With
 * `known`, a pod that turns unschedulable triggers one, unless that database already has it as
 * unschedulable. */
void watch_set_wait(WatchSet *watches, KubeClient *client, Db *known, int64_t end_ms);
