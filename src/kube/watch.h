/* A watch that is held open between passes, and buffers its events for the next one. */
#pragma once

#include "kube/feed.h"

typedef struct KubeWatch KubeWatch;

/* `version` is one that a list or a catch-up has just reached. Of the feed, it keeps only what says
 * where the objects are, and how they are read. */
KubeWatch *kube_watch_open(const KubeFeed *feed, int64_t version);
void kube_watch_close(KubeWatch *watch);

/* Reads the changes that have arrived, without waiting. Each is passed to `on_change`, which may be
 * NULL. */
void kube_watch_listen(KubeWatch *watch, void (*on_change)(void *context, const json_t *object),
                       void *context);

/* The buffered changes stay valid after a watch has ended. */
bool kube_watch_is_open(const KubeWatch *watch);

/* Whether it has been open long enough to have received all earlier changes. */
bool kube_watch_is_level(const KubeWatch *watch);

/* Whether its buffer is so large that it should be emptied soon. */
bool kube_watch_is_full(const KubeWatch *watch);

/* Passes on to the feed the changes after `*version`, advances that, and empties the buffer. */
bool kube_watch_deliver(KubeWatch *watch, const KubeFeed *feed, int64_t *version, Error *error);

/* Drops the changes up to this version, including those that have yet to arrive. */
void kube_watch_skip_to(KubeWatch *watch, int64_t version);

/* The request for any watch of a feed. It has no field selector, which could hide the very event
 * that a catch-up waits for. */
KubeCall kube_watch_call(Arena *arena, const KubeFeed *feed, int64_t version, int seconds);
