#include "rightsize/webhook/object_cache.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "kube/kubeconfig.h"
#include "kube/list.h"
#include "kube/watch.h"
#include "observe/ingest.h"
#include "observe/workload.h"

enum {
    STALE_MS = 120000, /* without a list or an open watch */
    RECONNECT_MS = 2000,
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 15000, /* before a kind is listed again */
};

static const HttpLimits LIMITS = {.timeout_seconds = 30, .requests_per_second = 20, .burst = 50};

typedef struct {
    const Kind *kind;
    KubeTarget target;
    const char *role;
    bool is_for_rooms;
    bool is_optional; /* the rules allow for a controller that has not been seen */
} ObjectCacheedKind;

static const ObjectCacheedKind KINDS[] = {
    {&KIND_POD_AUTOSCALER, {"autoscaling/v2", "horizontalpodautoscalers"}, "pod-autoscaler"},
    {&KIND_LIMIT_RANGE, {"v1", "limitranges"}, "limit-range"},
    {&KIND_QUOTA, {"v1", "resourcequotas"}, "quota"},
    {&KIND_DEPLOYMENT, {"apps/v1", "deployments"}, "controller", .is_optional = true},
    {&KIND_REPLICA_SET, {"apps/v1", "replicasets"}, "controller"},
    {&KIND_STATEFUL_SET, {"apps/v1", "statefulsets"}, "controller"},
    {&KIND_REPLICATION_CONTROLLER, {"v1", "replicationcontrollers"}, "controller"},
    {&KIND_JOB, {"batch/v1", "jobs"}, "controller"},
    {&KIND_NODE, {"v1", "nodes"}, "node", true},
    {&KIND_DAEMONSET, {"apps/v1", "daemonsets"}, "daemonset", true},
    {&KIND_CLAIM, {"v1", "persistentvolumeclaims"}, "claim", true},
    {&KIND_VOLUME, {"v1", "persistentvolumes"}, "volume", true},
    {&KIND_STORAGE_CLASS, {"storage.k8s.io/v1", "storageclasses"}, "storage-class", true},
};

/* The copy of one kind. */
typedef struct {
    ObjectCache *cache;
    const ObjectCacheedKind *of;

    /* Under the lock. Each object is kept as text, which takes a fraction of the memory. */
    json_t *objects; /* by NAMESPACE/NAME */
    int64_t current_until_ms;
    Error trouble;

    /* The thread's own. */
    json_t *listed; /* so far */
    KubeFeed feed;
    KubeWatch *watch;
    int64_t version, list_at_ms, pause_ms;
} Copy;

struct ObjectCache {
    const ObjectCacheOptions *options;
    Thread thread;
    Copy copies[COUNT_OF(KINDS)];

    pthread_mutex_t lock;
    ObjectCacheEdition edition;
    char *cluster_uid; /* NULL if the server does not show it */

    /* The thread's own. */
    Arena arena;
    ClusterAccess access;
    KubeClient *client; /* NULL until it has connected again */
};

/* Keeping objects -------------------------------------------------------------------------- */

static bool is_past_rollout(const Observation *object) {
    const json_t *replicas = json_at(object->spec, "replicas");
    return text_equal(object->kind, "ReplicaSet") && replicas && !json_integer_value(replicas);
}

/* Sets `has_changed` if `objects` now differs. */
static bool put_object(const Copy *copy, json_t *objects, json_t *object, bool is_deleted,
                       bool *has_changed, Error *error) {
    Arena scratch = {0};
    Observation seen;
    const bool ok = ingest_read(copy->of->kind, object, &scratch, &seen, error);
    const char *key = ok ? arena_format(&scratch, "%s/%s", seen.namespace, seen.name) : NULL;
    if (ok && (is_deleted || !seen.role || is_past_rollout(&seen))) {
        *has_changed = json_object_del(objects, key) == 0;
    } else if (ok) {
        json_t *parts = json_pack("[IOOO]", (json_int_t)seen.deleting_at, seen.metadata, seen.spec,
                                  seen.status);
        const char *text = json_canonical(&scratch, parts);
        *has_changed = !text_equal(json_text_at(objects, key), text);
        json_put_text(objects, key, text);
        json_decref(parts);
    }
    ingest_release(&seen);
    arena_free(&scratch);
    return ok;
}

static void count_change(Copy *copy, bool has_changed) {
    ObjectCacheEdition *edition = &copy->cache->edition;
    *(copy->of->is_for_rooms ? &edition->rooms : &edition->constraints) += has_changed;
}

static bool on_listed(void *context, json_t *object, Error *error) {
    const Copy *copy = context;
    return put_object(copy, copy->listed, object, false, &(bool){0}, error);
}

static void on_restart(void *context) {
    const Copy *copy = context;
    json_object_clear(copy->listed);
}

static bool on_change(void *context, json_t *object, bool is_deleted, Error *error) {
    Copy *copy = context;
    bool has_changed = false;
    pthread_mutex_lock(&copy->cache->lock);
    const bool ok = put_object(copy, copy->objects, object, is_deleted, &has_changed, error);
    count_change(copy, has_changed);
    pthread_mutex_unlock(&copy->cache->lock);
    return ok;
}

static void visit_object(const Copy *copy, const char *key, const char *text,
                         ObjectVisitor *visitor, void *context) {
    Arena scratch = {0};
    const TextPair name = text_cut(&scratch, key, '/');
    json_t *parts = json_loads(text, 0, NULL);
    visitor(context, &(Observation){.role = copy->of->role,
                                    .kind = copy->of->kind->name,
                                    .namespace = name.before,
                                    .name = name.after,
                                    .deleting_at = json_integer_value(json_array_get(parts, 0)),
                                    .metadata = json_array_get(parts, 1),
                                    .spec = json_array_get(parts, 2),
                                    .status = json_array_get(parts, 3)});
    json_decref(parts);
    arena_free(&scratch);
}

static void visit_role(void *self, const char *role, ObjectVisitor *visitor, void *context) {
    ObjectCache *cache = self;
    pthread_mutex_lock(&cache->lock);
    for (const Copy *copy = cache->copies; copy < cache->copies + COUNT_OF(KINDS); copy++) {
        const char *key;
        const json_t *text;
        if (text_equal(copy->of->role, role))
            json_object_foreach (copy->objects, key, text)
                visit_object(copy, key, json_string_value(text), visitor, context);
    }
    pthread_mutex_unlock(&cache->lock);
}

ObjectSource object_cache_objects(ObjectCache *cache) {
    return (ObjectSource){cache, visit_role};
}

bool object_cache_is_current(ObjectCache *cache, const char *cluster_uid,
                             ObjectCacheEdition *edition, Error *error) {
    pthread_mutex_lock(&cache->lock);
    *edition = cache->edition;
    bool ok = !cluster_uid || !cache->cluster_uid || text_equal(cluster_uid, cache->cluster_uid) ||
              error_failed(error, "its kubeconfig is of another cluster than the database");
    for (const Copy *copy = cache->copies; ok && copy < cache->copies + COUNT_OF(KINDS); copy++)
        if (!copy->of->is_optional && clock_steady_ms() >= copy->current_until_ms)
            ok = *copy->trouble.message
                     ? error_failed(error, "%s", copy->trouble.message)
                     : error_failed(error, "it is still listing %s", copy->of->target.plural);
    pthread_mutex_unlock(&cache->lock);
    return ok;
}

/* Following the server --------------------------------------------------------------------- */

static bool open_client(ObjectCache *cache, Error *error) {
    const ObjectCacheOptions *options = cache->options;
    arena_free(&cache->arena);
    return kubeconfig_load(options->kubeconfig, options->context, &cache->arena, &cache->access,
                           error) &&
           (cache->client = kube_open(&cache->access, LIMITS, true, error));
}

static void stop_watching(Copy *copy) {
    kube_watch_close(copy->watch);
    copy->watch = NULL;
    copy->list_at_ms = clock_steady_ms() + copy->pause_ms;
    copy->pause_ms = MIN(MAX(2 * copy->pause_ms, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
}

static void close_client(ObjectCache *cache) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (cache->copies[i].watch)
            stop_watching(&cache->copies[i]);
    kube_close(cache->client);
    cache->client = NULL;
}

static void note_trouble(Copy *copy, const Error *error) {
    pthread_mutex_lock(&copy->cache->lock);
    copy->trouble = *error;
    pthread_mutex_unlock(&copy->cache->lock);
}

static void note_current(Copy *copy) {
    pthread_mutex_lock(&copy->cache->lock);
    copy->current_until_ms = clock_steady_ms() + STALE_MS;
    *copy->trouble.message = '\0';
    pthread_mutex_unlock(&copy->cache->lock);
}

static void adopt_list(Copy *copy) {
    json_t *old = copy->objects;
    pthread_mutex_lock(&copy->cache->lock);
    count_change(copy, !json_equal(old, copy->listed));
    copy->objects = copy->listed;
    pthread_mutex_unlock(&copy->cache->lock);
    copy->listed = old;
    note_current(copy);
}

/* Returns false if the server did not answer, or did not know the caller. */
static bool list_and_watch(Copy *copy, Error *error) {
    const Kind *kind = copy->of->kind;
    KubeClient *client = copy->cache->client;
    copy->feed = (KubeFeed){client, copy->of->target, NULL,       kind->fields, kind->has_tags,
                            copy,   on_listed,        on_restart, on_change};
    KubeList list = {&copy->feed};
    KubeProgress progress;
    while ((progress = kube_list_step(&list, error)) == KUBE_WAITING)
        kube_wait(client);
    const long status = list.exchange.response.status;
    copy->version = list.version;
    kube_list_free(&list);
    if (progress == KUBE_DONE) {
        adopt_list(copy);
        copy->watch = kube_watch_open(&copy->feed, copy->version);
    } else {
        if (copy->of->is_optional && status == HTTP_FORBIDDEN && !*copy->trouble.message)
            log_warning("%s; the webhook goes on without them", error->message);
        note_trouble(copy, error);
        stop_watching(copy);
    }
    json_object_clear(copy->listed);
    return progress == KUBE_DONE || (status && status != HTTP_UNAUTHORIZED);
}

static void take_news(Copy *copy) {
    kube_watch_listen(copy->watch, NULL, NULL);
    if (!kube_watch_deliver(copy->watch, &copy->feed, &copy->version, &(Error){0}) ||
        !kube_watch_is_open(copy->watch)) {
        stop_watching(copy);
    } else if (kube_watch_is_level(copy->watch)) {
        copy->pause_ms = FIRST_PAUSE_MS;
        note_current(copy);
    }
}

static bool identify(ObjectCache *cache, Error *error) {
    const char *uid = workload_identify(cache->client, &cache->arena, error);
    const long status = kube_last_status(cache->client);
    if (!uid && status != HTTP_FORBIDDEN && status != HTTP_NOT_FOUND)
        return false;
    pthread_mutex_lock(&cache->lock);
    free(cache->cluster_uid);
    cache->cluster_uid = uid ? memory_require(strdup(uid)) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return true;
}

/* Returns when it is time to stop, or to connect again. */
static void follow_server(ObjectCache *cache, Error *error) {
    while (!stop_is_due()) {
        for (Copy *copy = cache->copies; copy < cache->copies + COUNT_OF(KINDS); copy++) {
            if (copy->watch)
                take_news(copy);
            else if (clock_steady_ms() >= copy->list_at_ms && !list_and_watch(copy, error))
                return;
        }
        kube_wait_until(cache->client, clock_steady_ms() + STOP_POLL_MS);
    }
}

/* Whatever was wrong may be mended by reading the kubeconfig again, or by a new connection. */
static void follow(void *context) {
    ObjectCache *cache = context;
    do {
        Error error = {0};
        if ((cache->client || open_client(cache, &error)) && identify(cache, &error))
            follow_server(cache, &error);
        close_client(cache);
        for (size_t i = 0; i < COUNT_OF(KINDS); i++)
            note_trouble(&cache->copies[i], &error);
    } while (stop_or_sleep_ms(RECONNECT_MS));
}

ObjectCache *object_cache_open(const ObjectCacheOptions *options, Error *error) {
    ObjectCache *cache = memory_zeroed(sizeof *cache);
    *cache = (ObjectCache){options, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        cache->copies[i] = (Copy){cache, &KINDS[i], json_object(), .listed = json_object(),
                                  .pause_ms = FIRST_PAUSE_MS};
    if (open_client(cache, error))
        return cache;
    object_cache_close(cache);
    return NULL;
}

bool object_cache_start(ObjectCache *cache, Error *error) {
    return thread_start(&cache->thread, follow, cache, error);
}

void object_cache_close(ObjectCache *cache) {
    if (!cache)
        return;
    thread_stop(&cache->thread);
    close_client(cache);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        json_decref(cache->copies[i].objects);
        json_decref(cache->copies[i].listed);
    }
    free(cache->cluster_uid);
    arena_free(&cache->arena);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
