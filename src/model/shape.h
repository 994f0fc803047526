/* What the scheduler sees of a pod. The pods of a workload share one Shape. */
#pragma once

#include "model/labels.h"

/* Resources are numbered by a Symbols table of their own, which starts with these. */
enum {
    RESOURCE_CPU,
    RESOURCE_MEMORY,
    RESOURCE_PODS
};

typedef struct {
    const Symbol *resource;
    int64_t amount;
} Request;

typedef enum {
    EFFECT_ANY, /* of a toleration; a taint with no known effect repels nothing */
    EFFECT_PREFER_NO_SCHEDULE,
    EFFECT_NO_SCHEDULE,
    EFFECT_NO_EXECUTE,
} Effect;

typedef struct {
    const Symbol *key, *value;
    Effect effect;
    bool is_doubted; /* a new node may not have it: see the view learned_values */
} Taint;
typedef LIST(Taint) Taints;

typedef struct {
    const Symbol *key;   /* NULL for every key */
    const Symbol *value; /* NULL for every value */
    Effect effect;
} Toleration;

typedef struct {
    Requirements labels;
    Requirements fields; /* only metadata.name */
} NodeTerm;
typedef LIST(NodeTerm) NodeTerms;

typedef struct {
    const Symbol *address; /* NULL for all of the node's */
    const Symbol *protocol;
    int64_t port;
} HostPort;

/* A disk that a pod names itself, without a claim. */
typedef struct {
    const Symbol *id;
    bool is_shared; /* mounted read-only, and of a kind that several pods may mount so */
} Disk;

/* A volume that takes one of the places that a CSI driver has on a node. */
typedef struct {
    const Symbol *driver, *handle;
} Attachment;
typedef LIST(Attachment) Attachments;

/* Names of kubelet features, as in a node's status.declaredFeatures. */
typedef LIST(const Symbol *) Features;

/* Picks pods by namespace and labels. */
typedef struct {
    Selector pods;
    LIST(const Symbol *) namespaces;
    Selector more_namespaces;
} PodFilter;

/* A term of pod affinity, anti-affinity or spread. Each counts pods in the domains of a node label,
 * such as zones. Equal terms are one object, so that pods of many shapes share a count. */
typedef struct {
    size_t index; /* in the cluster's terms */
    const Symbol *topology_key;
    LIST(PodFilter) filters; /* a pod is counted if it passes all of them */

    int64_t max_skew; /* 0 unless this is a spread, like what follows */
    int64_t min_domains;
    bool honors_node_affinity, honors_taints;
} TopologyTerm;
typedef LIST(const TopologyTerm *) TopologyTerms;

typedef struct Claim Claim;

/* What a pod asks of a node. */
typedef struct Needs {
    int64_t priority;
    int64_t cpu_millicores, memory_bytes;
    LIST(Request) requests; /* those two again, one of "pods", and the rest; none is 0 */
    Requirements node_selector;
    NodeTerms node_affinity; /* one must hold, unless there are none */
    LIST(Toleration) tolerations;
    LIST(HostPort) host_ports;
    TopologyTerms affinity, anti_affinity, spread;
    LIST(const Claim *) claims;
    LIST(Disk) disks;
    Attachments attachments; /* of the volumes that it names itself, without a claim */
    Features features;
    bool wants_gpu, uses_dra, is_expendable, never_preempts;
    int64_t grace_seconds;

    /* The same with all the requests of its spec, if a resize to those is infeasible on its node.
     */
    const struct Needs *wanted;
} Needs;

typedef enum {
    EVICTION_UNSAID,
    EVICTION_ALLOWED,
    EVICTION_REFUSED,
    EVICTION_ON_COMPLETION,
} EvictionWish;

typedef struct Shape {
    size_t index; /* in the cluster's shapes */
    const Symbol *namespace;
    int64_t metadata_id, spec_id; /* the documents that it was read from */
    Labels labels, namespace_labels;
    const Needs *needs;
    bool is_daemon, is_mirror, is_terminating;

    const Symbol *owner_kind, *owner_name; /* empty if nothing controls the pod */
    const Symbol *owner_api_group; /* NULL unless another project's kind has a built-in name */
    bool owner_exists;             /* known only for the built-in kinds */
    int64_t owner_replicas;
    EvictionWish safe_to_evict, daemon_eviction;
    const char *local_volume; /* one whose data would be lost with the node, or NULL */

    /* That of the pod that takes its place, if that one will have other requests. */
    const struct Shape *replacement;
} Shape;

Effect effect_from_text(const char *text);
const char *effect_text(Effect effect);

/* These two read a pod's stored spec: its "nodeAffinity" and its "tolerations". */
NodeTerms node_terms_from_json(Symbols *symbols, json_t *list);
void needs_add_tolerations(Needs *needs, Symbols *symbols, json_t *list);

/* Whether its controller is of this built-in kind, and not another project's of that name. */
bool shape_is_owned_by(const Shape *shape, const char *kind);

/* Whether a term counts pods of this shape. */
bool term_counts(const TopologyTerm *term, const Shape *shape);
