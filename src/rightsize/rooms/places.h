/* What the loading of rooms and the search of them share. */
#pragma once

#include "fit/rules.h"
#include "rightsize/rooms/rooms.h"

/* A real node, or a group's template. */
typedef struct {
    const char *description;
    bool is_new;
    int64_t copies;        /* of a template, as many as its group may yet add; else 1 */
    Node node;             /* only its name, labels and taints */
    LIST(Request) devices; /* what else it offers, such as GPUs */
    int64_t allocatable[RESOURCES], for_daemons[RESOURCES], for_pods[RESOURCES];
} Place;

#define HOSTNAME_LABEL "kubernetes.io/hostname"

/* Where a volume can be used, or a class can make one. */
typedef struct {
    NodeTerms terms;
    Requirements zones;
    bool is_volume;
} Reach;

struct Rooms {
    Arena arena;
    Symbols symbols;
    LIST(Place *) places; /* the templates first */
    Table templates, nodes;
    Table volumes, classes, claims; /* the Reach of each, if that is known */
    Texts volume_keys;              /* the node labels that any other volume may be tied to */
    bool knows_pods;
};

/* What a pod asks of a node, from its spec as it is stored. `requests` has only its devices. */
Needs place_needs(Symbols *symbols, const json_t *spec);

bool place_suits(const Place *place, const Needs *needs);

void volumes_load(Rooms *rooms, ObjectSource source);
bool place_is_within(const Rooms *rooms, const Place *place, const Reach *reach);
