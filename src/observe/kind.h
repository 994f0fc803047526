/* A kind of object that is read, and how it is cut down to what decisions need. */
#pragma once

#include "decode/fields.h"
#include "store/staging.h"

/* What the record has in place of an API group for the objects of Compute Engine. */
#define COMPUTE_API_GROUP "compute.googleapis.com"

/* One object on its way in. The observation comes with its identity and three empty documents. */
typedef struct {
    Arena *scratch;
    const void *context; /* the kind's */
    json_t *object;      /* checked against the kind's fields; may be taken apart */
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
