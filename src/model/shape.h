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

/* What a pod asks of a node. */
typedef struct {
    int64_t priority;
    int64_t cpu_millicores, memory_bytes;
    LIST(Request) requests; /* those two again, one of "pods", and the rest; none is 0 */
    Requirements node_selector;
    NodeTerms node_affinity; /* one must hold, unless there are none */
    LIST(Toleration) tolerations;
} Needs;

typedef struct {
    size_t index; /* in the cluster's shapes */
    const Symbol *namespace;
    Labels labels;
    const Symbol *owner_kind, *owner_name; /* empty if nothing controls the pod */
    bool is_daemon, is_mirror;
    const Needs *needs;
} Shape;

Effect effect_from_text(const char *text);
const char *effect_text(Effect effect);

/* These read the documents that src/observe stores. */
Taints taints_from_json(Symbols *symbols, json_t *list);
NodeTerms node_terms_from_json(Symbols *symbols, json_t *list);
const Needs *needs_from_json(Symbols *symbols, Symbols *resources, json_t *spec);
Shape *shape_from_json(Symbols *symbols, const char *namespace, json_t *metadata,
                       const Needs *needs);
