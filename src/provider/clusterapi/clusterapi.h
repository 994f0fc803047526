/* Cluster API, and OpenShift's Machine API, which began as a fork of it. They differ in details
 * that follow from an object's API group, so one provider serves both. */
#pragma once

#include "base/text.h"
#include "kube/discovery.h"
#include "provider/provider.h"

#define CLUSTER_API_GROUP "cluster.x-k8s.io"
#define MACHINE_API_GROUP "machine.openshift.io"

/* Written with every change to a group or a Machine, so that a later read can tell whose it is. */
#define DECISION_ANNOTATION "plimsoll.io/decision"

/* Where groups are looked for. NULL means any. */
typedef struct {
    const char *api_group, *version, *kind, *namespace, *cluster;
    LIST(TextPair) labels;
    bool is_optional; /* the server need not have this API group */
} Scope;

typedef struct {
    Provider base;
    Arena arena;
    const ProviderOptions *options;
    LIST(Scope) scopes;
    const char *default_arch;
    json_t *noted_groups; /* by ID: those that the catalogue copies, or has made */

    ClusterAccess management_access;
    KubeClient *own_client; /* NULL if the Machines are in the workload cluster */
    Discovery discovery;    /* holds the client that reaches the Machines */
} ClusterApi;

Provider *clusterapi_open(const ProviderOptions *options, Error *error);

/* The provider's parts, a file each. */
bool scopes_configure(ClusterApi *provider, Error *error);
bool kinds_find(const void *provider, const char *api_group, const char *name, Kind *kind);
bool machines_observe(Provider *provider, Reader *reader, Error *error);
Outcome resize_group(Provider *base, const Order *order, Arena *arena);
Outcome victim_remove(Provider *provider, const Order *order, Arena *arena);
bool victim_spare(Provider *provider, const Instance *instance, Error *error);
bool on_demand_offer_groups(void *provider, Staging *staging, int64_t now, Error *error);
void on_demand_note_group(const ClusterApi *provider, const Reading *reading);
Outcome on_demand_create(Provider *base, const Order *order, Arena *arena);
Outcome on_demand_delete(Provider *base, const Order *order, Arena *arena);

/* Finds the address of an object that lies beside a group: itself, or one of its Machines. */
bool scopes_locate(ClusterApi *provider, const Group *group, const char *kind, const char *name,
                   KubeTarget *target, Error *error);

/* The annotations that ask a controller to delete this Machine before any other. */
Texts victim_annotations(Arena *arena, const char *api_group);
#define OUR_MARK "plimsoll" /* their value, where Plimsoll has set them */

/* The kinds. Each reader takes the ClusterApi as its context. */
extern const Field GROUP_FIELDS[], MACHINE_FIELDS[], INFRASTRUCTURE_FIELDS[];
void group_read(const Reading *reading);
void machine_read(const Reading *reading);
void infrastructure_read(const Reading *reading);

/* A paused Cluster, and on OpenShift a migration between APIs, show only in this condition. */
bool group_reports_a_pause(const json_t *group);

/* The Cluster that a group or a Machine belongs to, or NULL. */
const char *cluster_name_of(const Reading *reading);
