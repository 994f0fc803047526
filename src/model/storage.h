/* Claims, volumes and storage classes, as far as they decide where a pod may run. */
#pragma once

#include "model/cause.h"
#include "model/shape.h"

typedef enum {
    ACCESS_ONCE = 1,
    ACCESS_READ_MANY = 2,
    ACCESS_WRITE_MANY = 4,
    ACCESS_ONE_POD = 8,
} AccessMode;

/* What a volume offers, or a claim asks for. */
typedef struct {
    int64_t bytes;
    unsigned access_modes;
    const Symbol *volume_mode, *attributes_class;
} VolumeTerms;

typedef struct {
    size_t index; /* in the cluster's volumes */
    const Symbol *name;
    VolumeTerms terms;
    Labels labels;
    NodeTerms node_affinity;
    Requirements zones;   /* from its zone and region labels */
    const Symbol *driver; /* NULL unless a CSI driver attaches it */
    const Symbol *handle;
    const Symbol *reserved_for; /* NAMESPACE/NAME of a claim, or NULL */
    const Symbol *reserved_uid; /* of that claim, or NULL for any of that name */
    bool is_available, is_deleting;
} Volume;

Requirements volume_zones_from_labels(Symbols *symbols, Labels labels);
NodeTerms volume_affinity_from_json(Symbols *symbols, json_t *list);

/* Room that a CSI driver reports for some nodes. */
typedef struct {
    Selector nodes;
    int64_t bytes;
} StorageRoom;

typedef struct {
    const Symbol *name;
    const Symbol *driver; /* NULL if it cannot make volumes */
    bool waits_for_pod;   /* a claim is bound only once its pod has a node */
    NodeTerms topologies;
    bool reports_room;
    LIST(StorageRoom) rooms;
    LIST(const Volume *) unbound_volumes; /* the smallest first */
} StorageClass;

struct Claim {
    size_t index;       /* in the cluster's claims */
    const Symbol *name; /* NAMESPACE/NAME */
    const Symbol *uid;
    FactCode problem;     /* why no node will do, or FACT_NONE */
    const Volume *volume; /* NULL while it waits for its pod */
    const StorageClass *class;
    VolumeTerms terms;
    Selector selector;
    const Symbol *selected_node; /* where its volume is being made, or NULL */
};
