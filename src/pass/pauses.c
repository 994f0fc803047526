#include "pass/pauses.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "kube/kubeconfig.h"
#include "observe/ingest.h"
#include "observe/workload.h"
#include "pass/guards.h"
#include "sql.h"
#include "store/commands.h"

enum {
    REQUEST_SECONDS = 10,
    WRITE_ATTEMPTS = 3
};

/* The cluster's copy, as it was last read. */
typedef struct {
    Arena arena;
    KubeClient *client;
    const char *namespace;
    const char *pauses;  /* JSON, by ID */
    const char *version; /* of the ConfigMap; NULL if there is none */
} Copy;

static KubeTarget target_of(const Copy *copy, const char *name) {
    return (KubeTarget){"v1", "configmaps", copy->namespace, name};
}

static bool read_copy(Copy *copy, Error *error) {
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

static bool write_copy(Copy *copy, const char *pauses, Error *error) {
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

/* Adds this file's pauses, and drops those that it has ended or that have run out. */
static bool publish(Db *db, Copy *copy, Error *error) {
    for (int attempt = 1; read_copy(copy, error); attempt++) {
        const char *wanted = NULL;
        for (Query *row = db_query(db, SQL_PAUSES_TO_PUBLISH, BIND_TEXT(":copy", copy->pauses),
                                   BIND_INTEGER(":now", commands_now(db)));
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

void pauses_mend_copy(Db *db, KubeClient *client, const char *namespace) {
    Copy copy = {.client = client, .namespace = namespace};
    Error error;
    if (db_integer(db, SQL_COPY_OF_PAUSES_IS_STALE) && !publish(db, &copy, &error))
        log_warning("the cluster's copy of the pauses is out of date: %s", error.message);
    arena_free(&copy.arena);
}

static bool connect_to(Store *store, const PauseOptions *options, const RunHistory *history,
                       Copy *copy, Error *error) {
    ClusterAccess *access = ARENA_NEW(&copy->arena, ClusterAccess);
    if (!kubeconfig_load(options->kubeconfig, options->context, &copy->arena, access, error))
        return false;
    copy->client = kube_open(access, (HttpLimits){REQUEST_SECONDS}, false, error);
    const char *uid = copy->client ? workload_identify(copy->client, &copy->arena, error) : NULL;
    return uid && guard_source(store, history, false, uid, error);
}

static void give_up_copy(Copy *copy, const Error *error) {
    log_warning("the cluster's copy of the pauses is unchanged until the next live pass: %s",
                error->message);
    kube_close(copy->client);
    copy->client = NULL;
}

/* A file that no pass has bound reaches a cluster only if one is named. */
static void open_copy(Store *store, const PauseOptions *options, Copy *copy) {
    RunHistory history;
    Error error;
    *copy = (Copy){.namespace = options->namespace, .pauses = "{}"};
    for (Query *row = db_query(store->db, SQL_NAMESPACE_OF_LAST_PASS); query_next(row);)
        copy->namespace = text_or(options->namespace, row_copy(row, "namespace", &copy->arena));
    copy->namespace = text_or(copy->namespace, "kube-system");
    if (!runs_read_history(store->db, &copy->arena, &history, &error) ||
        ((history.is_bound ? history.cluster_uid : options->kubeconfig) &&
         !connect_to(store, options, &history, copy, &error)))
        give_up_copy(copy, &error);
}

/* Returns whether the copy is up to date. */
static bool publish_and_close(Db *db, Copy *copy) {
    Error error;
    if (copy->client && !publish(db, copy, &error))
        give_up_copy(copy, &error);
    bool is_published = copy->client != NULL;
    kube_close(copy->client);
    arena_free(&copy->arena);
    return is_published;
}

bool pauses_add(Store *store, const PauseOptions *options, bool *is_published, Error *error) {
    Db *db = store->db;
    Arena scratch = {0};
    db_begin_write(db);
    int64_t now = commands_now(db);
    json_t *pause = json_object();
    json_put_text(pause, "user", commands_user(&scratch));
    json_put_text(pause, "reason", options->reason);
    json_put_text(pause, "node_group", options->node_group);
    json_put_flag(pause, "scale_down_only", options->is_for_scale_down_only);
    json_put_text(pause, "since", clock_format_time(&scratch, now));
    if (options->seconds >= 0)
        json_put_text(pause, "until", clock_format_time(&scratch, now + options->seconds));
    commands_record(
        db, (OperatorCommand){"pause", options->node_group, json_text_at(pause, "reason"),
                              json_pack("{ss so}", "id", random_uuid(&scratch), "pause", pause)});
    arena_free(&scratch);
    if (!db_commit(db, error))
        return false;
    /* Only now, since a server that does not answer must not delay the pause. */
    Copy copy;
    open_copy(store, options, &copy);
    *is_published = publish_and_close(db, &copy);
    return true;
}

bool pauses_end(Store *store, const PauseOptions *options, int64_t *ended, bool *is_published,
                Error *error) {
    Db *db = store->db;
    Copy copy;
    open_copy(store, options, &copy);
    if (copy.client && !read_copy(&copy, error))
        give_up_copy(&copy, error);
    db_begin_write(db);
    json_t *rows = db_rows(db, SQL_PAUSES_TO_END, BIND_TEXT(":copy", copy.pauses),
                           BIND_TEXT(":node_group", options->node_group)),
           *row;
    size_t i;
    json_array_foreach (rows, i, row)
        commands_record(db, (OperatorCommand){"resume", json_text_at(row, "node_group"),
                                              options->reason,
                                              json_pack("{sO}", "id", json_at(row, "pause_id"))});
    *ended = (int64_t)json_array_size(rows);
    json_decref(rows);
    bool ok = db_commit(db, error);
    *is_published = publish_and_close(db, &copy);
    return ok;
}
