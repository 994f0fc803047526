/* Brings a kind up to date from a known resourceVersion, without listing it.
 *
 * A list that matches nothing, from the server's cache, gives the newest version: the goal. A watch
 * then runs until an event or a bookmark reaches it. Only that proves that no change was missed: a
 * stream can end cleanly half way, and a version from the future gets a 200 and silence. */
#pragma once

#include "kube/feed.h"

/* Set `feed` and `version`, and zero the rest. */
typedef struct {
    const KubeFeed *feed;
    int64_t version; /* all changes up to this one have been passed on */

    /* After a failure: why only a list can help, or NULL if that would fail as well. */
    const char *need_to_list;

    enum {
        CATCH_UP_NEW,
        CATCH_UP_PROBING,
        CATCH_UP_CHECKING, /* that the server's storage has not gone back in time */
        CATCH_UP_WATCHING,
    } stage;
    Arena arena;
    KubeExchange exchange;
    int64_t goal, watched_from;
} KubeCatchUp;

/* Does what it can without waiting. Call again after kube_wait, while it returns KUBE_WAITING. */
KubeProgress kube_catch_up_step(KubeCatchUp *catch_up, Error *error);
void kube_catch_up_free(KubeCatchUp *catch_up);
