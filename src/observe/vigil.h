/* The watches that a loop holds open between its passes, and what in them calls for a pass. */
#pragma once

#include "kube/watch.h"
#include "store/db.h"

typedef struct {
    int64_t address; /* as in the table positions */
    KubeWatch *watch;
    bool is_of_pods, is_wanted;
} Post;

/* A zeroed Vigil holds none, and so does one that has been cleared. */
typedef struct {
    Arena arena;
    LIST(Post) posts;
} Vigil;

void vigil_clear(Vigil *vigil);

/* NULL if there is none. */
KubeWatch *vigil_find(const Vigil *vigil, int64_t address);

/* After a pass: first each kind that it recorded, with how far it got, and then the second. */
void vigil_watch(Vigil *vigil, int64_t address, const KubeFeed *feed, int64_t version);
void vigil_drop_the_rest(Vigil *vigil);

/* Listens until `end_ms` of clock_steady_ms, or until a pass is called for sooner. With `known`,
 * a pod that turns unschedulable calls for one, unless that database has seen it so. */
void vigil_wait(Vigil *vigil, KubeClient *client, Db *known, int64_t end_ms);
