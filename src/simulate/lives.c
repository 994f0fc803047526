#include "simulate/lives.h"

#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "sql.h"
#include "store/coverage.h"
#include "store/documents.h"

enum {
    LONGEST_REPLACEMENT_SECONDS = 15 * 60, /* more than a grace period and a Job's backoff */
    MOST_SKEW_SECONDS = 60,
    LOOK_AHEAD_SECONDS = 24 * 3600, /* past the period, for the ends of its jobs */
};

/* A recorded pod, while the record has it. */
typedef struct {
    Arena arena;
    const char *owner; /* what it shares with the pod that would replace it; NULL if none would */
    const char *node;
    int64_t life_id; /* 0 once it has no part in a life */
    int64_t metadata_id, spec_id;
    int64_t waits_since, placed_at, evictions;
    bool is_daemon, was_evicted;
    UT_hash_handle hh;
} RecordedPod;

typedef struct {
    bool is_closed;  /* to pods: gone, not ready or cordoned */
    bool is_drained; /* by an autoscaler */
} RecordedNode;

typedef struct {
    Db *db;
    const SimulatedPeriod *period;
    Tally *tally;
    Arena arena;
    RecordedPod *pods; /* by NAMESPACE/NAME */
    Table nodes;
    Query *evictions;
    bool has_eviction; /* that query is on a row */
    int64_t run_id, now, earlier;
} Reading;

static RecordedPod *find_pod(const Reading *reading, const char *key) {
    RecordedPod *pod;
    HASH_FIND_STR(reading->pods, key, pod);
    return pod;
}

static void apply_evictions_before(Reading *reading, int64_t run_id) {
    for (Query *row = reading->evictions;
         reading->has_eviction && row_integer(row, "run_id") < run_id;
         reading->has_eviction = query_next(row)) {
        RecordedPod *pod = find_pod(reading, row_text(row, "subject"));
        if (!pod || pod->is_daemon)
            continue;
        pod->was_evicted = true;
        tally_eviction(reading->tally, row_integer(row, "acted_at"), &pod->evictions);
    }
}

static void start_pass(Reading *reading, int64_t run_id) {
    apply_evictions_before(reading, run_id);
    reading->run_id = run_id;
    for (Query *row = db_query(reading->db, SQL_TIMES_OF_PASS, BIND_INTEGER(":run_id", run_id));
         query_next(row);) {
        reading->now = row_integer(row, "started_at");
        reading->earlier =
            run_id == reading->period->first_run ? reading->now : row_integer(row, "earlier");
    }
}

static void read_node(Reading *reading, Query *row, const json_t *status) {
    void **known = table_slot(&reading->nodes, row_text(row, "name"));
    RecordedNode *node = *known = *known ? *known : ARENA_NEW(&reading->arena, RecordedNode);
    json_t *spec = documents_read(reading->db, row_integer(row, "spec_id"));
    node->is_drained = spec ? json_at(spec, "hard_tainted") != NULL : node->is_drained;
    node->is_closed = node->is_drained || !json_true_at(status, "ready") ||
                      json_true_at(spec, "unschedulable") || row_integer(row, "is_deleting");
    json_decref(spec);
}

/* The time at which something happened that this pass is the first to see. */
static int64_t halfway_since(const Reading *reading, int64_t earliest) {
    return (MAX(reading->earlier, earliest) + reading->now) / 2;
}

static void end_life(Reading *reading, RecordedPod *pod, bool is_gone) {
    const RecordedNode *node = pod->node ? table_find(&reading->nodes, pod->node) : NULL;
    const bool is_displaced = pod->owner && (pod->was_evicted || (node && node->is_closed));
    if (!pod->life_id || pod->is_daemon || (pod->node && !is_gone && !is_displaced))
        return; /* One that is merely terminating still takes its room. */
    const int64_t time = halfway_since(reading, pod->node ? pod->placed_at : pod->waits_since);
    const Binding *life_id = BIND_INTEGER(":life_id", pod->life_id);
    if (!pod->node)
        tally_wait(reading->tally, pod->waits_since, time);
    db_run(reading->db, SQL_END_LIFE, life_id, BIND_INTEGER(":time", time),
           BIND_INTEGER_IF(":ran", pod->node, time - pod->placed_at));
    if (is_displaced)
        db_run(reading->db, SQL_DISPLACE_LIFE, life_id, BIND_TEXT(":owner", pod->owner),
               BIND_INTEGER(":time", reading->now), BIND_INTEGER(":evictions", pod->evictions),
               BIND_INTEGER(":by_drain", !pod->was_evicted && node->is_drained));
    pod->life_id = 0;
}

/* Another autoscaler's evictions show only as pods that were replaced from a node that it drained.
 */
static bool resume_life(Reading *reading, RecordedPod *pod) {
    Query *row = db_query(reading->db, SQL_TAKE_DISPLACED_LIFE, BIND_TEXT(":owner", pod->owner),
                          BIND_INTEGER(":since", reading->earlier - LONGEST_REPLACEMENT_SECONDS));
    while (query_next(row)) {
        pod->life_id = row_integer(row, "life_id");
        pod->evictions = row_integer(row, "evictions");
        if (row_integer(row, "by_drain"))
            tally_eviction(reading->tally, pod->waits_since, &pod->evictions);
    }
    return pod->life_id &&
           db_run(reading->db, SQL_RESUME_LIFE, BIND_INTEGER(":life_id", pod->life_id));
}

static void begin_life(Reading *reading, RecordedPod *pod, Query *row, const char *node) {
    const bool is_first = reading->run_id == reading->period->first_run;
    const int64_t created_at = row_integer(row, "created_at");
    /* It came after the pass before, whatever it says. */
    const bool is_dated = created_at >= reading->earlier - MOST_SKEW_SECONDS;
    pod->waits_since =
        is_dated ? MIN(MAX(created_at, reading->earlier + 1), reading->now) : reading->now;
    if (is_first && node) {
        pod->node = arena_copy(&pod->arena, node);
        pod->placed_at = created_at ? MIN(created_at, reading->now) : reading->now;
    }
    const Binding *metadata_id = BIND_INTEGER(":metadata_id", row_integer(row, "metadata_id"));
    for (Query *owner = db_query(reading->db, SQL_OWNER_OF_POD, metadata_id); query_next(owner);) {
        const char *kind = row_text(owner, "kind"), *name = row_text(owner, "name");
        pod->is_daemon = row_integer(owner, "is_daemon");
        if (kind)
            pod->owner = arena_format(&pod->arena, "%s/%s/%s", row_text(row, "namespace"), kind,
                                      text_equal(kind, "StatefulSet") ? row_text(row, "name")
                                                                      : text_or(name, ""));
        if (pod->is_daemon ? !pod->node : pod->owner && resume_life(reading, pod))
            continue;
        db_run(reading->db, SQL_BEGIN_LIFE, BIND_INTEGER(":arrives_at", pod->waits_since),
               BIND_INTEGER(":object_id", row_integer(row, "object_id")), metadata_id,
               BIND_INTEGER(":spec_id", row_integer(row, "spec_id")),
               BIND_TEXT(":owner_kind", kind), BIND_TEXT(":owner_name", name),
               BIND_INTEGER(":is_daemon", pod->is_daemon), BIND_TEXT(":node", pod->node),
               BIND_INTEGER(":done_seconds", pod->node ? reading->now - pod->placed_at : 0));
        pod->life_id = db_last_rowid(reading->db);
    }
}

/* A pod is placed as soon as its node is ready. If that was ready before, a pod that no pass saw
 * waiting is taken not to have waited. */
static void place(Reading *reading, RecordedPod *pod, const char *node, bool is_new) {
    const int64_t ready_at = db_integer(reading->db, SQL_NODE_READY_TIME, BIND_TEXT(":node", node),
                                        BIND_INTEGER(":run_id", reading->run_id));
    pod->node = arena_copy(&pod->arena, node);
    pod->placed_at = ready_at || is_new ? MAX(pod->waits_since, ready_at)
                                        : halfway_since(reading, pod->waits_since);
    tally_wait(reading->tally, pod->waits_since, pod->placed_at);
}

/* Such as a resize in place, or a new annotation. */
static void note_documents(Reading *reading, RecordedPod *pod, Query *row) {
    const int64_t metadata_id = row_integer(row, "metadata_id"),
                  spec_id = row_integer(row, "spec_id");
    if (pod->spec_id && (metadata_id != pod->metadata_id || spec_id != pod->spec_id))
        db_run(reading->db, SQL_CHANGE_LIFE,
               BIND_INTEGER(":time", halfway_since(reading, pod->waits_since)),
               BIND_INTEGER(":life_id", pod->life_id), BIND_INTEGER(":metadata_id", metadata_id),
               BIND_INTEGER(":spec_id", spec_id));
    pod->metadata_id = metadata_id;
    pod->spec_id = spec_id;
}

static void forget(Reading *reading, RecordedPod *pod) {
    HASH_DEL(reading->pods, pod);
    arena_free(&pod->arena);
    free(pod);
}

static void read_pod(Reading *reading, Query *row, const json_t *status) {
    Arena arena = {0};
    const char *key =
                   arena_format(&arena, "%s/%s", row_text(row, "namespace"), row_text(row, "name")),
               *node = json_text_at(status, "node");
    const bool is_gone = row_integer(row, "is_gone"),
               is_leaving = is_gone || row_integer(row, "is_deleting");
    RecordedPod *pod = find_pod(reading, key);
    const bool is_new = !pod && !is_leaving && !json_true_at(status, "gated");
    if (is_new) {
        pod = memory_zeroed(sizeof *pod);
        pod->arena = arena;
        HASH_ADD_KEYPTR(hh, reading->pods, key, strlen(key), pod);
        begin_life(reading, pod, row, node);
    } else {
        arena_free(&arena);
    }
    if (pod && pod->life_id && !pod->is_daemon && node && !pod->node)
        place(reading, pod, node, is_new);
    if (pod && pod->life_id && !is_leaving)
        note_documents(reading, pod, row);
    if (pod && is_leaving)
        end_life(reading, pod, is_gone);
    if (pod && is_gone)
        forget(reading, pod);
}

void lives_read(Db *source, const SimulatedPeriod *period, Tally *recorded) {
    const Binding *first_run = BIND_INTEGER(":first_run", period->first_run),
                  *last_run = BIND_INTEGER(
                      ":last_run", coverage_pass_at(source, period->end + LOOK_AHEAD_SECONDS));
    db_script(source, SQL_CREATE_LIVES);
    Reading reading = {source, period, recorded, .nodes.arena = &reading.arena,
                       .evictions = db_query(source, SQL_RECORDED_EVICTIONS, first_run, last_run)};
    reading.has_eviction = query_next(reading.evictions);
    for (Query *row = db_query(source, SQL_POD_HISTORY, first_run, last_run); query_next(row);) {
        if (row_integer(row, "run_id") != reading.run_id)
            start_pass(&reading, row_integer(row, "run_id"));
        json_t *status = row_json(row, "status");
        (row_integer(row, "is_node") ? read_node : read_pod)(&reading, row, status);
        json_decref(status);
    }
    apply_evictions_before(&reading, INT64_MAX);
    RecordedPod *pod, *next;
    HASH_ITER (hh, reading.pods, pod, next) {
        if (pod->life_id && !pod->node)
            tally_wait(recorded, pod->waits_since, INT64_MAX);
        else if (pod->life_id)
            db_run(source, SQL_END_LIFE, BIND_INTEGER(":life_id", pod->life_id),
                   BIND_INTEGER_IF(":time", false, 0),
                   BIND_INTEGER(":ran", reading.now - pod->placed_at));
        forget(&reading, pod);
    }
    table_free(&reading.nodes);
    arena_free(&reading.arena);
}
