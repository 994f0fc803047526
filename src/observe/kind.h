/* A kind of object that is read, and how it is cut down to what decisions need. */
#pragma once

#include "decode/fields.h"
#include "store/staging.h"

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
} Kind;

/* The rows that every kind's table starts with. The arguments are more rows of `metadata`. */
#define OBJECT_FIELDS(...)                                                                         \
    {"apiVersion", FIELD_TEXT}, {"kind", FIELD_TEXT}, {                                            \
        "metadata", FIELD_OBJECT,                                                                  \
            MEMBERS({"name", FIELD_TEXT}, {"namespace", FIELD_TEXT}, {"uid", FIELD_TEXT},          \
                    {"creationTimestamp", FIELD_TIME}, {"deletionTimestamp", FIELD_TIME},          \
                    __VA_ARGS__)                                                                   \
    }

#define LABEL_FIELDS                                                                               \
    {"labels", FIELD_TEXT_MAP}, {                                                                  \
        "annotations", FIELD_TEXT_MAP                                                              \
    }

extern const Field OWNER_FIELDS[], CONDITION_FIELDS[], TAINT_FIELDS[];
extern const Field SELECTOR_FIELDS[], NODE_SELECTOR_FIELDS[];

/* Like json_put, but keeps an empty selector: it selects everything, and a missing one nothing. */
void object_put_selector(json_t *out, const char *key, json_t *selector);

/* The owner reference that is marked as the controller, or NULL. */
json_t *object_controller(const json_t *object);

/* Sets "owner" in `metadata` to the reference's kind and name, if there is a reference. */
void object_put_owner(json_t *metadata, const json_t *reference);

/* The status of the condition of this type, such as "True", or NULL. */
const char *object_condition(const json_t *object, const char *type);

/* What identifies an instance in a provider ID: the last segment, since a Machine and its Node
 * may spell the rest differently. NULL stays NULL. */
const char *provider_key(const char *provider_id);
