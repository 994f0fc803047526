#include "rightsize/webhook/db_thread.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "rightsize/admission/batch.h"
#include "rightsize/webhook/refresh.h"

enum {
    TICK_MS = 50,          /* rows gather this long, and other writers get their turn */
    LOCK_TIMEOUT_MS = 200, /* for the write lock, before refreshing the inputs and trying again */
    LAST_LOCK_TIMEOUT_MS = 3000,
    MOST_QUEUED_ROWS = 30000, /* about 9 MiB, and as much again may be being written */
    ANNOUNCE_EVERY_SECONDS = 60,
    PRESUMED_GONE_SECONDS = 5 * ANNOUNCE_EVERY_SECONDS,
    START_MS = 10000,
    WARN_EVERY_MS = 600000, /* how often to warn that the cache is not in use */

    /* In a large cluster something has always changed. Reloading gets at most a tenth of the
     * time. */
    READING_SHARE_DIVISOR = 10,
    LONGEST_PAUSE_MS = 10000,
};

struct DbThread {
    Thread thread;

    /* The thread holds the lock only to swap these, never while it uses the database. */
    pthread_mutex_t lock;
    SizingInputs inputs;
    Error unready_cause;
    Batch queue;
    RowCounts counts;

    /* The thread's own. */
    Db *db;
    Refresh refresh;
    int64_t started_ms, read_at_ms;
    ClusterSource logged_source;
    int64_t warn_at_ms;
    Batch writing;
    int64_t recorded_losses, announced_at;
    bool was_announced_unready;
    Error last_error; /* the last, so that a lasting one is reported once */
};

static void report_error(DbThread *db_thread, const char *what, const Error *error) {
    if (!text_equal(db_thread->last_error.message, error->message))
        log_warning("%s: %s", what, error->message);
    db_thread->last_error = *error;
}

/* Swaps in the parts that `fresh` has, and leaves the old ones there to be freed. */
static void swap_parts(SizingInputs *inputs, SizingInputs *fresh) {
    const SizingInputs old = *inputs;
    *inputs = (SizingInputs){fresh->policy,
                             fresh->recommender ? fresh->recommender : old.recommender,
                             fresh->owners ? fresh->owners : old.owners,
                             fresh->constraints ? fresh->constraints : old.constraints,
                             fresh->capacity ? fresh->capacity : old.capacity,
                             fresh->is_unready};
    *fresh = (SizingInputs){
        NULL, fresh->recommender ? old.recommender : NULL, fresh->owners ? old.owners : NULL,
        fresh->constraints ? old.constraints : NULL, fresh->capacity ? old.capacity : NULL};
}

static bool refresh_inputs(DbThread *db_thread, Error *error) {
    const int64_t start_ms = clock_steady_ms(&SYSTEM_CLOCK);
    SizingInputs fresh;
    const bool ok = refresh_read(&db_thread->refresh, &fresh, error);
    pthread_mutex_lock(&db_thread->lock);
    swap_parts(&db_thread->inputs, &fresh);
    db_thread->unready_cause = db_thread->refresh.cache_problem;
    pthread_mutex_unlock(&db_thread->lock);
    sizing_inputs_free(&fresh);
    db_thread->read_at_ms =
        start_ms +
        MIN(READING_SHARE_DIVISOR * (clock_steady_ms(&SYSTEM_CLOCK) - start_ms), LONGEST_PAUSE_MS);
    return ok;
}

/* The cache's first lists take a moment, which is not worth a warning. */
static bool is_starting(const DbThread *db_thread) {
    return db_thread->refresh.cache && db_thread->logged_source == SOURCE_NONE &&
           db_thread->refresh.source != SOURCE_CACHE &&
           clock_steady_ms(&SYSTEM_CLOCK) < db_thread->started_ms + START_MS;
}

static void log_source(DbThread *db_thread) {
    const Refresh *refresh = &db_thread->refresh;
    const bool is_same =
        refresh->source == db_thread->logged_source &&
        (refresh->source == SOURCE_CACHE || clock_steady_ms(&SYSTEM_CLOCK) < db_thread->warn_at_ms);
    if (is_same || is_starting(db_thread))
        return;
    db_thread->logged_source = refresh->source;
    db_thread->warn_at_ms = clock_steady_ms(&SYSTEM_CLOCK) + WARN_EVERY_MS;
    if (refresh->source == SOURCE_CACHE)
        log_info("the webhook has read the cluster, and is ready");
    else if (refresh->source == SOURCE_PASS)
        log_warning("the webhook falls back to the latest pass: %s",
                    refresh->cache_problem.message);
    else
        log_warning("the webhook changes no pod: %s", refresh->cache_problem.message);
}

/* A pass must not count on changes that an unready webhook will not make. */
static bool is_due_to_announce(const DbThread *db_thread, int64_t now) {
    const bool is_unready = db_thread->refresh.source == SOURCE_NONE;
    return !(is_unready && is_starting(db_thread)) &&
           (now >= db_thread->announced_at + ANNOUNCE_EVERY_SECONDS ||
            is_unready != db_thread->was_announced_unready);
}

/* A dry run may have replaced a live webhook, or may be running beside one that must stay in
 * force. */
static void announce(const DbThread *db_thread) {
    SizingPolicy in_effect = *db_thread->refresh.policy;
    if (in_effect.is_dry &&
        policy_is_live(db_thread->db, "webhook", clock_now(&SYSTEM_CLOCK), PRESUMED_GONE_SECONDS))
        return;
    in_effect.is_dry |= db_thread->refresh.source == SOURCE_NONE;
    policy_announce(db_thread->db, "webhook", &in_effect, clock_now(&SYSTEM_CLOCK));
}

/* Returns the losses that the record does not have yet. */
static int64_t take_queue(DbThread *db_thread) {
    pthread_mutex_lock(&db_thread->lock);
    if (!db_thread->writing.rows) {
        db_thread->writing = db_thread->queue;
        db_thread->queue = (Batch){0};
    }
    int64_t unrecorded = db_thread->counts.lost - db_thread->recorded_losses;
    pthread_mutex_unlock(&db_thread->lock);
    return unrecorded;
}

static void finish_batch(DbThread *db_thread, bool was_written) {
    pthread_mutex_lock(&db_thread->lock);
    db_thread->counts.waiting -= db_thread->writing.rows;
    *(was_written ? &db_thread->counts.written : &db_thread->counts.lost) +=
        db_thread->writing.rows;
    pthread_mutex_unlock(&db_thread->lock);
    batch_clear(&db_thread->writing);
}

/* While the database is locked, rows stay queued. On any other error, such as a full disk, they are
 * counted as lost. */
static void write_rows(DbThread *db_thread) {
    Db *db = db_thread->db;
    int64_t losses = take_queue(db_thread), now = clock_now(&SYSTEM_CLOCK);
    bool announces = is_due_to_announce(db_thread, now);
    if (!db_thread->writing.rows && !losses && !announces)
        return;
    db_begin_write(db);
    batch_record(&db_thread->writing, db);
    if (losses)
        batch_record_loss(db, losses,
                          *db_thread->last_error.message
                              ? db_thread->last_error.message
                              : "rows came faster than they could be written");
    if (announces)
        announce(db_thread);

    Error error;
    if (db_commit(db, &error)) {
        db_thread->recorded_losses += losses;
        if (announces) {
            db_thread->announced_at = now;
            db_thread->was_announced_unready = db_thread->refresh.source == SOURCE_NONE;
        }
        db_thread->last_error = (Error){0};
        if (losses)
            log_warning("%" PRId64 " rows of admissions were lost", losses);
        finish_batch(db_thread, true);
    } else if (error.kind == ERROR_BUSY) {
        db_thread->last_error = error;
    } else {
        report_error(db_thread, "admissions are answered, and not recorded", &error);
        finish_batch(db_thread, false);
    }
}

static void run(void *context) {
    DbThread *db_thread = context;
    while (!stop_is_due()) {
        log_source(db_thread);
        write_rows(db_thread);
        if (clock_steady_ms(&SYSTEM_CLOCK) >= db_thread->read_at_ms)
            refresh_inputs(db_thread, &(Error){0}); /* log_source reports a failure. */
        clock_sleep_ms(&SYSTEM_CLOCK, TICK_MS);
    }
}

static void db_thread_free(DbThread *db_thread) {
    batch_clear(&db_thread->queue);
    batch_clear(&db_thread->writing);
    sizing_inputs_free(&db_thread->inputs);
    arena_free(&db_thread->refresh.arena);
    pthread_mutex_destroy(&db_thread->lock);
    free(db_thread);
}

DbThread *db_thread_start(Db *db, const SizingPolicy *policy, ObjectCache *cache, Error *error) {
    DbThread *db_thread = memory_zeroed(sizeof *db_thread);
    *db_thread = (DbThread){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .db = db,
                            .refresh = {db, policy, cache},
                            .started_ms = clock_steady_ms(&SYSTEM_CLOCK)};
    if (refresh_inputs(db_thread, error)) {
        db_set_busy_timeout(db, LOCK_TIMEOUT_MS);
        if (thread_start(&db_thread->thread, run, db_thread, error))
            return db_thread;
    }
    db_thread_free(db_thread);
    return NULL;
}

void db_thread_stop(DbThread *db_thread) {
    thread_stop(&db_thread->thread);
    db_set_busy_timeout(db_thread->db, LAST_LOCK_TIMEOUT_MS);
    write_rows(db_thread);
    if (!db_thread->writing.rows) /* a batch that had been waiting went first */
        write_rows(db_thread);
    int64_t lost = db_thread->counts.waiting + db_thread->counts.lost - db_thread->recorded_losses;
    if (lost)
        log_warning("%" PRId64 " row%s of admissions could not be written: %s", lost,
                    text_plural(lost), db_thread->last_error.message);
    db_thread_free(db_thread);
}

static void enqueue(DbThread *db_thread, const Admission *admission) {
    int64_t rows = (int64_t)admission->changes.count;
    if (db_thread->queue.rows + rows > MOST_QUEUED_ROWS) {
        db_thread->counts.lost += rows;
        return;
    }
    batch_add(&db_thread->queue, admission);
    db_thread->counts.waiting += rows;
}

bool db_thread_answer(DbThread *db_thread, const char *bytes, size_t length, Arena *arena,
                      Answer *answer, Error *error) {
    pthread_mutex_lock(&db_thread->lock);
    bool ok = review_answer(&db_thread->inputs, clock_now(&SYSTEM_CLOCK), bytes, length, arena,
                            answer, error);
    if (ok)
        enqueue(db_thread, &answer->admission);
    pthread_mutex_unlock(&db_thread->lock);
    return ok;
}

bool db_thread_is_ready(DbThread *db_thread, Error *error) {
    pthread_mutex_lock(&db_thread->lock);
    const bool is_ready = !db_thread->inputs.is_unready;
    *error = db_thread->unready_cause;
    pthread_mutex_unlock(&db_thread->lock);
    return is_ready;
}

RowCounts db_thread_count_rows(DbThread *db_thread) {
    pthread_mutex_lock(&db_thread->lock);
    RowCounts counts = db_thread->counts;
    pthread_mutex_unlock(&db_thread->lock);
    return counts;
}
