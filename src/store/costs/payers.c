#include "store/costs/payers.h"

#include <string.h>

#include "base/text.h"
#include "model/job_labels.h"

struct ParentEntry {
    int64_t object_id;
    UT_hash_handle hh;
    char texts[]; /* the controller's name as a workload, and after its NUL its owner's */
};

static const char *workload_name(Arena *arena, const char *kind, const char *namespace,
                                 const char *name) {
    return arena_format(arena, "%s/%s/%s", kind, namespace, name);
}

void parents_observe(Parents *parents, ObjectName controller, const json_t *metadata) {
    if (!text_equal(controller.kind, "ReplicaSet") && !text_equal(controller.kind, "Job") &&
        !text_equal(controller.kind, "ReplicationController"))
        return;
    Arena scratch = {0};
    const char *key =
        workload_name(&scratch, controller.kind, controller.namespace, controller.name);
    ParentEntry *entry;
    HASH_FIND_STR(parents->entries, key, entry);
    /* Its successor may be listed before its end. */
    if (entry && (metadata || entry->object_id == controller.object_id)) {
        HASH_DEL(parents->entries, entry);
        free(entry);
    }
    const char *kind = json_text_at(metadata, "owner", "kind"),
               *name = json_text_at(metadata, "owner", "name");
    if (kind && name) {
        const char *owner = workload_name(&scratch, kind, controller.namespace, name);
        const size_t key_size = strlen(key) + 1, owner_size = strlen(owner) + 1;
        entry = memory_zeroed(sizeof *entry + key_size + owner_size);
        entry->object_id = controller.object_id;
        memcpy(entry->texts, key, key_size);
        memcpy(entry->texts + key_size, owner, owner_size);
        HASH_ADD_KEYPTR(hh, parents->entries, entry->texts, key_size - 1, entry);
    }
    arena_free(&scratch);
}

void parents_free(Parents *parents) {
    ParentEntry *entry = parents->entries;
    HASH_CLEAR(hh, parents->entries);
    for (ParentEntry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}

/* "web" of "web-7d9f" and "7d9f", or NULL if it does not end so. */
static const char *stem_before(Arena *arena, const char *name, const char *suffix) {
    if (!suffix || !text_ends_with(name, arena_format(arena, "-%s", suffix)))
        return NULL;
    return arena_copy_part(arena, name, strlen(name) - strlen(suffix) - 1);
}

/* A CronJob names a Job after its time, in minutes since 1970. A date such as 20260301 is less. */
static const char *schedule_time_of(const char *job) {
    const char *dash = strrchr(job, '-'), *time = dash ? dash + 1 : "";
    const bool is_number = strlen(time) == 8 && strspn(time, "0123456789") == 8;
    return is_number && strcmp(time, "25") > 0 && *time <= '3' ? time : NULL;
}

const char *payers_workload(Arena *arena, const Parents *parents, const char *namespace,
                            const char *pod, const json_t *metadata) {
    const char *kind = json_text_at(metadata, "owner", "kind"),
               *owner = json_text_at(metadata, "owner", "name"), *stem;
    if (!kind || !owner)
        return workload_name(arena, "Pod", namespace, pod);
    /* A static pod is named after its node. */
    if (text_equal(kind, "Node"))
        return workload_name(
            arena, "Pod", namespace,
            (stem = stem_before(arena, pod, owner)) ? arena_format(arena, "%s-*", stem) : pod);

    const char *own = workload_name(arena, kind, namespace, owner);
    const ParentEntry *parent;
    HASH_FIND_STR(parents->entries, own, parent);
    if (parent)
        return parent->texts + strlen(own) + 1;
    /* A pod can be seen before its controller is, and can outlive it. */
    if (text_equal(kind, "ReplicaSet") &&
        (stem = stem_before(arena, owner, json_text_at(metadata, "labels", "pod-template-hash"))))
        return workload_name(arena, "Deployment", namespace, stem);
    if (text_equal(kind, "Job") && (stem = stem_before(arena, owner, schedule_time_of(owner))))
        return workload_name(arena, "CronJob", namespace, stem);
    return own;
}

static void charge_all(Ledger *ledger, json_t *labels, const json_t *overriding, Spend spend) {
    Arena scratch = {0};
    const char *key;
    json_t *value;
    json_object_foreach (labels, key, value)
        if (json_is_string(value) && !json_at(overriding, key))
            ledger_charge(ledger, arena_format(&scratch, DIMENSION_LABEL "%s", key),
                          json_string_value(value), spend);
    arena_free(&scratch);
}

void payers_charge_labels(Ledger *ledger, Texts dimensions, json_t *metadata,
                          json_t *namespace_labels, Spend spend) {
    job_labels_unfold(metadata);
    json_t *labels = json_at(metadata, "labels");
    if (!dimensions.count) {
        charge_all(ledger, labels, NULL, spend);
        charge_all(ledger, namespace_labels, labels, spend);
    }
    FOR_EACH (const char *, dimension, dimensions) {
        if (!text_starts_with(*dimension, DIMENSION_LABEL))
            continue;
        const char *key = *dimension + strlen(DIMENSION_LABEL);
        const char *value = text_or(json_text_at(labels, key), json_text_at(namespace_labels, key));
        if (value)
            ledger_charge(ledger, *dimension, value, spend);
    }
}
