/* Consistent lists, read a page at a time. The server makes the next page while one is ingested. */
#pragma once

#include "kube/feed.h"

/* Set `feed` and zero the rest. */
typedef struct {
    const KubeFeed *feed;
    int64_t version; /* of the whole list, once it is done */

    Arena arena;
    KubeExchange exchange;
    const char *token; /* of the page last asked for; NULL for the first */
    bool has_started, has_next_page, page_was_whole;
    int restarts;
    size_t objects, bytes;
} KubeList;

/* Does what it can without waiting. Call again after kube_wait, while it returns KUBE_WAITING. */
KubeProgress kube_list_step(KubeList *list, Error *error);
void kube_list_free(KubeList *list);

/* All of that in one call. */
bool kube_list(const KubeFeed *feed, Error *error);
