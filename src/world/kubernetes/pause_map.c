#include "world/kubernetes/pause_map.h"

#include "base/log.h"
#include "observe/ingest.h"
#include "observe/workload.h"
#include "sql.h"

enum {
    WRITE_ATTEMPTS = 3
};

static KubeTarget target_of(const PauseMap *copy, const char *name) {
    return (KubeTarget){"v1", "configmaps", copy->namespace, name};
}

bool pause_map_read(PauseMap *copy, Error *error) {
    json_t *map = kube_get(copy->client, target_of(copy, PAUSE_MAP_NAME), error);
    Observation seen = {0};
    bool ok = map ? ingest_read(&KIND_CONFIG_MAP, map, &copy->arena, &seen, error)
                  : kube_last_status(copy->client) == HTTP_NOT_FOUND;
    copy->pauses = seen.spec ? json_canonical(&copy->arena, seen.spec) : "{}";
    copy->version = arena_copy(&copy->arena, json_text_at(map, "metadata", "resourceVersion"));
    ingest_release(&seen);
    json_decref(map);
    return ok;
}

static bool write_copy(PauseMap *copy, const char *pauses, Error *error) {
    json_t *map = json_pack("{ss ss s{ss ss*} s{ss}}", "apiVersion", "v1", "kind", "ConfigMap",
                            "metadata", "name", PAUSE_MAP_NAME, "resourceVersion", copy->version,
                            "data", PAUSE_MAP_KEY, pauses);
    json_t *reply;
    if (copy->version) {
        reply = kube_patch(copy->client, target_of(copy, PAUSE_MAP_NAME), map, error);
    } else {
        const KubeTarget maps = target_of(copy, NULL);
        const KubeCall call = {"POST", kube_path(&copy->arena, maps),
                               kube_action(&copy->arena, "create", maps), "application/json",
                               json_canonical(&copy->arena, map)};
        reply = kube_call_for_object(copy->client, &call, error);
        json_decref(map);
    }
    json_decref(reply);
    return reply != NULL;
}

bool pause_map_update(Db *db, PauseMap *copy, int64_t now, Error *error) {
    for (int attempt = 1; pause_map_read(copy, error); attempt++) {
        const char *wanted = NULL;
        for (Query *row = db_query(db, SQL_PAUSES_TO_PUBLISH, BIND_TEXT(":copy", copy->pauses),
                                   BIND_INTEGER(":now", now));
             query_next(row);)
            wanted = row_copy(row, "pauses", &copy->arena);
        if (!wanted)
            return db_check(db, error);
        if (write_copy(copy, wanted, error))
            return true;
        if (kube_last_status(copy->client) != HTTP_CONFLICT || attempt == WRITE_ATTEMPTS)
            break;
    }
    return false;
}

void pause_map_update_if_stale(Db *db, KubeClient *client, const char *namespace) {
    PauseMap copy = {.client = client, .namespace = namespace};
    Error error;
    if (db_integer(db, SQL_COPY_OF_PAUSES_IS_STALE) &&
        !pause_map_update(db, &copy, db_integer(db, SQL_TIME_OF_LATEST_PASS), &error))
        log_warning("the cluster's copy of the pauses is out of date: %s", error.message);
    arena_free(&copy.arena);
}
