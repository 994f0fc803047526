/* Pauses. The file has each as a command, and a live cluster has a copy in a ConfigMap, which
 * outlives the file. A pass obeys both, and a live one brings the copy up to date.
 *
 * A pause is the emergency stop, so it succeeds only if it has reached the cluster's copy, or a
 * file that passes are using. With a temporary store, the copy is all that there is. */
#pragma once

#include "http/platform.h"
#include "store/store.h"

typedef struct {
    const Platform *platform;
    const char *node_group; /* NULL for all */
    const char *reason;
    bool is_for_scale_down_only;
    int64_t seconds; /* negative for no end */

    const char *kubeconfig, *context, *namespace; /* each may be NULL */
    const char *lease_name; /* shows, without a file, that passes run in that namespace */
} PauseOptions;

typedef struct {
    int64_t time;      /* of the command */
    int64_t ended;     /* how many pauses */
    bool is_published; /* the cluster's copy is now up to date */
} PauseResult;

/* A pause that may reach no pass fails, but stays in the file. */
bool pauses_add(Store *store, const PauseOptions *options, PauseResult *result, Error *error);

/* Ends the pauses of one group, or every pause. A copy that cannot be reached is left to a pass. */
bool pauses_end(Store *store, const PauseOptions *options, PauseResult *result, Error *error);
