/* A kind of object that is read, and how it is reduced to what decisions need. */
#pragma once

#include "decode/fields.h"
#include "store/staging.h"

/* One object being read. The observation comes with its identity and three empty documents. */
typedef struct {
    Arena *scratch;
    const void *context; /* the kind's */
    json_t *object;      /* checked against the kind's fields; may be modified */
    Observation *out;    /* set `role` to keep the object */
} Reading;

typedef struct {
    const char *api_group, *name;
    bool is_namespaced;
    const Field *fields;
    void (*read)(const Reading *reading);
    const void *context;
    bool has_tags; /* on all its fields, so that it can be read as protobuf */
    void (*read_details)(const Reading *reading); /* optional; see Staging */
} Kind;

/* Adds to the map `references` each instance that a Node says it runs on, under a key of the
 * provider's choice. The value is API-GROUP/NAMESPACE/NAME, as in the instance's observation. */
typedef void NodeMatcher(Arena *scratch, const json_t *node, json_t *references);

/* Replaces provider_key, for a provider whose IDs need another rule. */
typedef const char *ProviderKey(const char *provider_id);

/* What a provider adds to the reading of objects. */
typedef struct {
    const void *context;
    /* Optional: finds one of the provider's own Kubernetes kinds. */
    bool (*find)(const void *context, const char *api_group, const char *name, Kind *kind);
    NodeMatcher *match_node; /* optional */
    ProviderKey *key_of;     /* optional */

    /* A snapshot may also hold what a cloud's command printed. Such objects refer to each other, so
     * `collect` keeps them, and `finish`, which is optional, stages them after the last file. */
    bool (*is_cloud_object)(const json_t *object);
    void *collector;
    bool (*collect)(void *collector, json_t *object, Error *error);
    bool (*finish)(void *collector, Staging *staging, int64_t now, Error *error);
    bool accepts_empty_array; /* which a cloud's command may print, and kubectl never does */
} KindFinder;

/* The rows that every kind's table starts with. The arguments are more rows of `metadata`. */
/* clang-format off */
#define OBJECT_FIELDS(...)                                                                         \
    {"apiVersion", FIELD_TEXT},                                                                    \
    {"kind", FIELD_TEXT},                                                                          \
    {"metadata", FIELD_OBJECT,                                                                     \
     MEMBERS({"name", FIELD_TEXT, .tag = 1}, {"namespace", FIELD_TEXT, .tag = 3},                  \
             {"uid", FIELD_TEXT, .tag = 5}, {"resourceVersion", FIELD_TEXT, .tag = 6},             \
             {"creationTimestamp", FIELD_TIME, .tag = 8},                                          \
             {"deletionTimestamp", FIELD_TIME, .tag = 9}, __VA_ARGS__),                            \
     .tag = 1}

#define LABEL_FIELDS                                                                               \
    {"labels", FIELD_TEXT_MAP, .tag = 11}, {"annotations", FIELD_TEXT_MAP, .tag = 12}
/* clang-format on */

extern const Field OWNER_FIELDS[], CONDITION_FIELDS[], TAINT_FIELDS[];
extern const Field SELECTOR_FIELDS[], NODE_SELECTOR_FIELDS[];

/* Like json_put, but keeps an empty selector: it selects everything, and a missing one nothing. */
void object_put_selector(json_t *out, const char *key, json_t *selector);

/* The owner reference that is marked as the controller, or NULL. */
json_t *object_controller(const json_t *object);

/* The first owner reference to this kind of this API group, or NULL. */
json_t *object_find_owner(const json_t *object, const char *api_group, const char *kind);

/* Sets "owner" in `metadata` to the reference's kind and name, if there is a reference. It gets an
 * "api_group" too if the kind is another project's that has the name of a built-in one, such as
 * OpenKruise's StatefulSet. So a built-in kind is that name without an "api_group". */
void object_put_owner(json_t *metadata, const json_t *reference);

/* The status of the condition of this type, such as "True", or NULL. */
const char *object_condition(const json_t *object, const char *type);

/* What identifies an instance in a provider ID: the last segment, since a Machine and its Node
 * may spell the rest differently. NULL stays NULL. */
const char *provider_key(const char *provider_id);
