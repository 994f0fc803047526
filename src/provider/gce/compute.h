/* Calls to the Compute API: concurrent, with tokens, paging and retries.
 *
 * Every call may be repeated, so a write must carry a requestId. No error quotes a reply, since an
 * instance template holds the cluster's keys. */
#pragma once

#include "base/json.h"
#include "kube/client.h"
#include "provider/gce/credentials.h"

typedef struct {
    Http *http;
    Credentials *credentials;
    KubeClient *workload; /* says whether a write may be sent */
} Compute;

typedef struct {
    const char *method, *path; /* the path may have a query */
    const char *items;         /* for a list, the member that holds each page's items */
    const char *body;
    bool is_write;

    /* The result. */
    json_t *reply;     /* owned; for a list, an array of all pages' items; NULL after a failure */
    long status;       /* of the last answer, or 0 */
    bool was_in_doubt; /* some attempt may have been applied without an answer */
    Error error;
} Call;
typedef LIST(Call) Calls;

/* Returns once each has its result. */
void compute_run_all(const Compute *compute, Call *calls, size_t count);

/* Returns whether it has a reply. */
bool compute_run(const Compute *compute, Call *call);
