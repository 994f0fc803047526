/* Pauses. The file has each as a command, and a live cluster has a copy in a ConfigMap, which
 * outlives the file. A pass obeys both, and a live one brings the copy up to date. */
#pragma once

#include "pass/pass.h"

typedef struct {
    const char *node_group; /* NULL for all */
    const char *reason;
    bool is_for_scale_down_only;
    int64_t seconds; /* negative for no end */

    const char *kubeconfig, *context, *namespace; /* each may be NULL */
} PauseOptions;

/* Neither fails because the cluster cannot be reached: they warn, and leave that to a pass.
 * `is_published` says whether the cluster's copy is now up to date. */
bool pauses_add(Store *store, const PauseOptions *options, bool *is_published, Error *error);

/* Ends the pauses of one group, or every pause. `ended` counts them. */
bool pauses_end(Store *store, const PauseOptions *options, int64_t *ended, bool *is_published,
                Error *error);

/* For a live pass. It sends nothing if the copy that it has just read is up to date. */
void pauses_mend_copy(Db *db, KubeClient *client, const char *namespace);
