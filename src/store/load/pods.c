/* Reads the pods on each node, the classes of waiting pods, DaemonSets and disruption budgets. */
#include "base/text.h"
#include "sql.h"
#include "store/documents.h"
#include "store/load/loader.h"

/* A namespace always has its own name as a label, even where a snapshot lacks it. */
static Labels namespace_labels(Loader *loader, const Symbol *namespace) {
    void **known = loader_memo(loader, "namespace %s", namespace->text);
    if (!*known) {
        Labels *labels = *known = ARENA_NEW(&loader->scratch, Labels);
        Query *row =
            db_query(loader->db, SQL_LOAD_NAMESPACE_LABELS, BIND_TEXT(":name", namespace->text));
        while (query_next(row)) {
            json_t *map = row_json(row, "labels");
            *labels = labels_from_json(&loader->cluster->symbols, map);
            json_decref(map);
        }
    }
    return *(Labels *)*known;
}

static EvictionAnnotation read_eviction_annotation(const char *text) {
    if (!text)
        return EVICTION_UNSET;
    return text_equal(text, "true")    ? EVICTION_ALLOWED
           : text_equal(text, "false") ? EVICTION_REFUSED
                                       : EVICTION_ON_COMPLETION;
}

static void read_metadata(Loader *loader, Shape *shape, int64_t metadata_id) {
    json_t *metadata = documents_read(loader->db, metadata_id);
    shape->labels = labels_from_json(&loader->cluster->symbols, json_at(metadata, "labels"));
    shape->owner_kind = loader_symbol(loader, json_text_at(metadata, "owner", "kind"));
    shape->owner_name = loader_symbol(loader, json_text_at(metadata, "owner", "name"));
    shape->owner_api_group =
        loader_symbol_or_null(loader, json_text_at(metadata, "owner", "api_group"));
    shape->is_daemon = json_true_at(metadata, "daemon");
    shape->is_mirror = json_true_at(metadata, "mirror");
    shape->safe_to_evict = read_eviction_annotation(json_text_at(metadata, "safe_to_evict"));
    shape->daemon_eviction = read_eviction_annotation(json_text_at(metadata, "daemon_eviction"));
    shape->local_volume = arena_copy(loader->arena, json_text_at(metadata, "local_volume"));
    json_decref(metadata);
    if (shape->owner_api_group)
        return;

    Query *row = db_query(loader->db, SQL_LOAD_OWNER, BIND_TEXT(":kind", shape->owner_kind->text),
                          BIND_TEXT(":namespace", shape->namespace->text),
                          BIND_TEXT(":name", shape->owner_name->text));
    while (query_next(row)) {
        shape->owner_exists = true;
        shape->owner_replicas = row_integer(row, "replicas");
    }
}

static const Shape *row_shape(Loader *loader, Query *row, bool is_terminating) {
    const Symbol *namespace = loader_symbol(loader, row_text(row, "namespace"));
    int64_t metadata_id = row_integer(row, "metadata_id"), spec_id = row_integer(row, "spec_id");
    void **known =
        loader_memo_at(loader, (MemoKey){is_terminating ? MEMO_TERMINATING_SHAPE : MEMO_SHAPE,
                                         (int64_t) namespace->index, metadata_id, spec_id});
    if (*known)
        return *known;
    Shape *shape = *known = ARENA_NEW(loader->arena, Shape);
    *shape = (Shape){loader->cluster->shapes.count,
                     namespace,
                     metadata_id,
                     spec_id,
                     .namespace_labels = namespace_labels(loader, namespace),
                     .needs = load_needs(loader, namespace, spec_id),
                     .is_terminating = is_terminating};
    read_metadata(loader, shape, metadata_id);
    LIST_PUSH(loader->arena, loader->cluster->shapes, shape);
    return shape;
}

/* What the pods that share a status have in common. */
typedef struct {
    Node *node; /* NULL if they occupy none */
    bool is_nominated, is_started, is_ready;
} PodStatus;

static const PodStatus *load_status(Loader *loader, int64_t status_id) {
    void **known = loader_memo_at(loader, (MemoKey){MEMO_POD_STATUS, status_id});
    if (*known)
        return *known;
    PodStatus *status = *known = ARENA_NEW(&loader->scratch, PodStatus);
    Query *row = db_query(loader->db, SQL_LOAD_POD_STATUS, BIND_INTEGER(":status_id", status_id));
    while (query_next(row))
        *status =
            (PodStatus){loader_node(loader, row_text(row, "node")), row_integer(row, "nominated"),
                        row_integer(row, "started"), row_integer(row, "ready")};
    return status;
}

static void load_placed_pods(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_PLACED_PODS); query_next(row);) {
        const PodStatus *status = load_status(loader, row_integer(row, "status_id"));
        int64_t deleting_at = row_integer(row, "deleting_unix");
        if (!status->node || (status->is_nominated && deleting_at))
            continue;
        const Pod pod = {
            .object_id = row_integer(row, "object_id"),
            .name = row_copy(row, "name", loader->arena),
            .shape = row_shape(loader, row, deleting_at != 0),
            .created_at = row_integer(row, "created_unix"),
            .deleting_at = deleting_at,
            .is_overdue = deleting_at && row_integer(row, "overdue"),
            .is_nominated = status->is_nominated,
            .is_started = status->is_started,
            .is_ready = status->is_ready,
        };
        LIST_PUSH(loader->arena, status->node->pods, pod);
    }
}

static bool requests_unoffered(const Pod *pod, const Node *node, const char *resource) {
    FOR_EACH (const Request, request, pod->shape->needs->requests)
        if (request->amount && !node->allocatable[request->resource->index] &&
            text_equal(request->resource->text, resource))
            return true;
    return false;
}

/* A device class's extended resource comes from DRA on any node that does not offer it. */
static void find_dra_devices(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_DRA_RESOURCES); query_next(row);) {
        const char *resource = row_text(row, "resource");
        FOR_EACH (Node, node, loader->cluster->nodes)
            FOR_EACH (Pod, pod, node->pods)
                pod->has_dra_device |= requests_unoffered(pod, node, resource);
    }
}

static Trial read_trial(Query *row) {
    Trial trial = {TRIAL_REFUSED, row_integer(row, "trial_unix"), row_integer(row, "last_node_id"),
                   row_integer(row, "first_message")};
    while (trial.stage && !text_equal(trial_stage_name(trial.stage), row_text(row, "stage")))
        trial.stage--;
    return trial;
}

static void load_pending_pods(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_PENDING_CLASSES); query_next(row);) {
        PodClass pods = {
            .shape = row_shape(loader, row, false),
            .first_pod = row_copy(row, "first_pod", loader->arena),
            .created_at = row_integer(row, "created_unix"),
            .seen_at = row_integer(row, "seen_unix"),
            .ignore_reason = row_copy(row, "ignored", loader->arena),
            .nominated_node = loader_node(loader, row_text(row, "nominated_node")),
            .overdue_node = loader_node(loader, row_text(row, "overdue_node")),
            .trial = read_trial(row),
            .message = row_copy(row, "message", loader->arena),
        };
        json_t *ids = row_json(row, "object_ids"), *id;
        size_t i;
        json_array_foreach (ids, i, id)
            LIST_PUSH(loader->arena, pods.object_ids, json_integer_value(id));
        json_decref(ids);
        LIST_PUSH(loader->arena, loader->cluster->pending, pods);
    }
    for (Query *row = db_query(loader->db, SQL_LOAD_ACCEPTED_SHAPES); query_next(row);)
        LIST_PUSH(loader->arena, loader->cluster->accepted_shapes, row_shape(loader, row, false));
}

static void load_budgets(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_BUDGETS); query_next(row);) {
        json_t *selector = row_json(row, "selector");
        LIST_PUSH(loader->arena, loader->cluster->budgets,
                  (Budget){row_copy(row, "name", loader->arena),
                           loader_symbol(loader, row_text(row, "namespace")),
                           selector_from_json(&loader->cluster->symbols, selector),
                           row_integer(row, "allowed"), row_integer(row, "frees_unready_pods")});
        json_decref(selector);
    }
}

static void load_daemons(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_DAEMONSETS); query_next(row);)
        LIST_PUSH(
            loader->arena, loader->cluster->daemonsets,
            (Daemon){row_copy(row, "daemonset", loader->arena), row_shape(loader, row, false)});
    for (Query *row = db_query(loader->db, SQL_LOAD_REMEMBERED_DAEMONS); query_next(row);) {
        Group *group = loader_group(loader, row_text(row, "node_group"));
        if (group)
            LIST_PUSH(loader->arena, group->remembered_daemons,
                      (Daemon){row_copy(row, "daemon", loader->arena),
                               row_shape(loader, row, false), true,
                               row_integer(row, "has_daemonset")});
    }
}

void load_pods(Loader *loader) {
    load_placed_pods(loader);
    find_dra_devices(loader);
    load_pending_pods(loader);
    load_budgets(loader);
    load_daemons(loader);
}
