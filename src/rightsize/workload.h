/* Which workload a pod belongs to. Samples are filed and pods are admitted by the same rules. */
#pragma once

#include "base/table.h"
#include "store/db.h"

/* A review is not validated yet, and its names are copied into every row. */
enum {
    LONGEST_NAME = 253
};

/* What --workload-label says. */
typedef struct {
    Texts labels;     /* sorted; none to go by owners */
    const char *text; /* the same with commas, as it is stored */
} Keying;

bool keying_parse(Arena *arena, Texts labels, Keying *keying, Error *error);
Keying keying_from_text(Arena *arena, const char *text);

typedef struct {
    const char *kind, *name; /* "" for none */
} Owner;

typedef struct {
    const char *namespace; /* "" if labels name it, since they hold across namespaces */
    const char *name;      /* "Deployment/web", or "app=web,tier=front" */
    bool is_guessed;
} Workload;

/* The controllers whose owner is not the one that their name suggests. */
typedef struct {
    Arena arena;
    Table table;
} Owners;

/* What collections and the latest pass have learned. Errors stick to the database. */
Owners *owners_load(Db *db);
void owners_free(Owners *owners); /* takes NULL */

/* Returns whether that is news, which the controller's name would not have told. */
bool owners_learn(Owners *owners, const char *namespace, Owner controller, Owner owner);

typedef struct {
    const char *namespace;
    const char *name; /* or, if it has none yet, what it will start with */
    bool is_named;
    const Owner *owner;   /* NULL if that is not known */
    const json_t *labels; /* may be NULL */
} PodIdentity;

/* The pod's controller, that one's, and so on; none for a bare pod. */
typedef LIST(Owner) Lineage;
Lineage workload_lineage(Arena *arena, const Owners *owners, const PodIdentity *pod);

/* Where a pod's samples may have been filed, depending on what was known of it: by its labels, by
 * its owners from the top down, or by a guess from its name. There is always one, and the best
 * comes first. */
typedef LIST(Workload) Workloads;
Workloads workload_candidates(Arena *arena, const Keying *keying, const Owners *owners,
                              const PodIdentity *pod);
