#include "rightsize/pod_classes.h"

#include "base/text.h"
#include "model/job_labels.h"
#include "sql.h"

void pod_classes_visit(Db *db, void (*visit)(void *context, PodClassView *class), void *context) {
    for (Query *row = db_query(db, SQL_SIZED_POD_CLASSES); query_next(row);) {
        Arena arena = {0};
        json_t *metadata = row_json(row, "metadata"), *spec = row_json(row, "spec");
        job_labels_unfold(metadata);
        const Owner owner = {text_or(json_text_at(metadata, "owner", "kind"), ""),
                             text_or(json_text_at(metadata, "owner", "name"), "")};
        PodClassView class = {&arena,
                              row_integer(row, "object_id"),
                              row_integer(row, "pods"),
                              .pod.identity = {row_copy(row, "namespace", &arena),
                                               row_copy(row, "name", &arena), true, &owner,
                                               json_at(metadata, "labels")},
                              .pod.placement = spec,
                              .pod.is_from_record = true,
                              .request = json_at(spec, "requests"),
                              .is_replaced = *owner.kind && !json_at(metadata, "daemon") &&
                                             !json_at(metadata, "mirror")};
        Error ignored;
        if (pod_read(&class.pod, &arena, spec, json_at(metadata, "annotations"), &ignored))
            visit(context, &class);
        json_decref(metadata);
        json_decref(spec);
        arena_free(&arena);
    }
}

bool pod_classes_need_containers(Db *db) {
    return db_integer(db, SQL_HAS_USAGE);
}

bool pod_classes_lack_containers(Db *db) {
    return db_integer(db, SQL_PODS_LACK_CONTAINERS);
}
