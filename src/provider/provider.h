/* Where nodes come from. A provider reads its own objects into the roles 'group', 'subgroup',
 * 'machine' and 'infrastructure-template', and changes the size of a group. The views and the
 * planner know nothing else about it; docs/architecture.md lists what each role's documents hold.
 */
#pragma once

#include "model/cluster.h"
#include "observe/reader.h"
#include "observe/snapshot.h"
#include "provider/catalogue.h"

typedef struct {
    const char *name;
    Texts auto_discovery;
    const char *cloud_config;
    const char *default_arch; /* NULL or empty to ask the environment */
    bool cloud_config_is_authoritative;

    /* For GCE. */
    bool is_regional;
    Texts nodes;
    const char *gce_endpoint;
    int64_t gce_operation_wait_seconds;
} ProviderOptions;

/* Where a provider writes down what it is about to send for a decision. The entry is durable once
 * `note` has returned true; after false, nothing more may be sent. */
typedef struct {
    bool (*note)(void *context, int64_t decision_id, const char *action, const char *subject,
                 const char *detail);
    void *context;
    int64_t decision_id;
} Notebook;

/* A recorded decision. The group is as this pass last knew it. */
typedef struct {
    const char *decision_uid;
    const Group *group;
    int64_t delta;
    const Instance *instance; /* the one that is to go, for a removal */
    Notebook notebook;
    int64_t new_nodes, counted_deletions; /* as in its Decision */
} Order;

typedef struct {
    enum {
        OUTCOME_DONE,
        OUTCOME_FAILED,    /* nothing was changed */
        OUTCOME_ABANDONED, /* the plan no longer holds, and nothing was changed */
        OUTCOME_UNKNOWN,   /* it may have been; the next pass will look */
        OUTCOME_PENDING,   /* the provider is still at it; the next pass will look */
    } state;
    const char *reason, *detail;
    int64_t generation;         /* of the group, once done */
    const GroupObject *created; /* a group that now exists; NULL if it could not be read back */
} Outcome;

/* Why a write failed, by the HTTP status of its last try. */
const char *reason_for_status(long status);

/* What a pass needs to warn of a wrong set-up in the provider's own terms. */
typedef struct {
    const char *instances; /* what they are called */
    const char *bounds;    /* where a group's minimum and maximum are set */
    const char *warnings;  /* a query with a column `warning`, or NULL */
} ProviderWording;

typedef struct Provider Provider;

struct Provider {
    json_t *settings;    /* stored with the run's flags, for the views */
    KindFinder kinds;    /* for snapshots */
    Catalogue catalogue; /* set before it reads anything; borrowed */
    ProviderWording wording;

    /* Readies the provider for a live cluster, without sending anything. */
    bool (*connect)(Provider *provider, KubeClient *workload, Error *error);

    /* Forgets the pass before, adds its kinds to the reader, and finishes it. */
    bool (*observe)(Provider *provider, Reader *reader, Error *error);

    /* Changes the target once at most, however often the write is tried. */
    Outcome (*resize)(Provider *provider, const Order *order, Arena *arena);

    /* The same, and sees to it that the order's instance is the one to go. */
    Outcome (*remove)(Provider *provider, const Order *order, Arena *arena);

    /* Takes back whatever a removal that did not happen has left on an instance. NULL if a
     * removal leaves nothing. */
    bool (*spare)(Provider *provider, const Instance *instance, Error *error);

    /* The first makes a candidate real, with no instances. The second deletes an empty group. */
    Outcome (*create_group)(Provider *provider, const Order *order, Arena *arena);
    Outcome (*delete_group)(Provider *provider, const Order *order, Arena *arena);

    void (*close)(Provider *provider);
};

/* Checks the options, which are borrowed, and the provider's environment variables. */
Provider *provider_open(const ProviderOptions *options, Error *error);
