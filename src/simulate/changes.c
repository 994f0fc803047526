#include "simulate/changes.h"

#include "store/documents.h"

void changes_put(Changes *changes, StoredObservation object) {
    Arena *arena = changes->objects.arena = &changes->arena;
    const char **texts[] = {&object.role,      &object.api_group, &object.kind,
                            &object.namespace, &object.name,      &object.uid};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_copy(arena, *texts[i]);
    void **last =
        table_slot(&changes->objects, object.api_group, object.kind, object.namespace, object.name);
    if (!*last)
        *last = ARENA_NEW(arena, StoredObservation);
    *(StoredObservation *)*last = object;
}

static int64_t store(Db *db, json_t *document) {
    return documents_intern_json(db, document ? document : json_object());
}

void changes_put_documents(Changes *changes, Db *db, StoredObservation object, json_t *metadata,
                           json_t *spec, json_t *status) {
    object.metadata_id = store(db, metadata);
    object.spec_id = store(db, spec);
    object.status_id = store(db, status);
    changes_put(changes, object);
}

void changes_stage(const Changes *changes, Staging *staging) {
    staging_keep_all(staging);
    TABLE_FOR_EACH (entry, changes->objects)
        staging_replace_stored(staging, entry->value);
}

void changes_clear(Changes *changes) {
    table_free(&changes->objects);
    arena_free(&changes->arena);
}
