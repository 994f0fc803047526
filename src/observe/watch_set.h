/* The watches that a loop holds open between its passes, and what in them calls for a pass. */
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

/* After a pass: first each kind that it recorded, with how far it got, and then the second. */
void watch_set_watch(WatchSet *watches, int64_t address, const KubeFeed *feed, int64_t version);
void watch_set_drop_the_rest(WatchSet *watches);

/* Listens until `end_ms` of clock_steady_ms, or until a pass is called for sooner. With `known`,
 * a pod that turns unschedulable calls for one, unless that database has seen it so. */
void watch_set_wait(WatchSet *watches, KubeClient *client, Db *known, int64_t end_ms);
