/* What `doctor` collects. Its own checks and those of a provider add to the same Diagnosis. */
#pragma once

#include "kube/client.h"

typedef enum {
    CHECK_OK,
    CHECK_WARNING, /* passes work, but something is lost or at risk */
    CHECK_PROBLEM, /* passes fail, or do not do their job */
    CHECK_UNCHECKED,
} CheckStatus;

typedef struct {
    const char *check;
    CheckStatus status;
    const char *subject, *detail, *fix; /* only the detail is required */
} CheckResult;

/* What happens if a permission is missing. */
typedef struct {
    CheckStatus status;
    const char *effect; /* completes "may not list, so ..." */
    bool blocks_reading;
} Impact;

/* clang-format off */
#define UNREADABLE {CHECK_PROBLEM, "every pass fails", true}
#define BREAKS(effect) {CHECK_PROBLEM, effect}
#define DEGRADES(effect) {CHECK_WARNING, effect}
#define WATCHED .is_watched = true
/* clang-format on */

/* An RBAC permission that passes may use. The members are in the order that reads best in a table.
 */
typedef struct {           /* NOLINT(clang-analyzer-optin.performance.Padding) */
    bool is_needed;        /* with the flags that were given */
    const char *namespace; /* NULL for all */
    const char *api_group;
    const char *resources, *verbs; /* each separated by spaces */
    Impact if_missing;
    bool is_watched;  /* adds the verb "watch", without which passes are only slower */
    const char *name; /* NULL for any */

    /* Both are NULL for the cluster that runs the pods. */
    KubeClient *client;
    const char *cluster; /* such as "management cluster" */
} Permission;

typedef struct Diagnosis Diagnosis;

struct Diagnosis {
    Arena arena;
    bool is_dry, creates_groups; /* the passes that are being checked */
    json_t *results;
    LIST(Permission) permissions; /* those that doctor has yet to ask a server about */

    /* Reports whether the server accepts the credentials, and whether the clocks agree. */
    bool (*check_api_server)(Diagnosis *diagnosis, const char *cluster, KubeClient *client,
                             const ClusterAccess *access);
};

/* Copies the result's text. */
void diagnosis_add(Diagnosis *diagnosis, CheckResult result);
#define diagnosis_report(diagnosis, ...) diagnosis_add(diagnosis, (CheckResult){__VA_ARGS__})
