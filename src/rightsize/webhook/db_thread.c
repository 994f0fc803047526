#include "rightsize/webhook/db_thread.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "rightsize/admission/batch.h"
#include "rightsize/webhook/refresh.h"

enum {
    TICK_MS = 50,      /* rows gather this long, and other writers get their turn */
    PATIENCE_MS = 200, /* for the write lock, before looking for refresh and trying again */
    LAST_PATIENCE_MS = 3000,
    MOST_QUEUED_ROWS = 30000, /* about 9 MiB, and as much again may be being written */
    ANNOUNCE_EVERY_SECONDS = 60,
    PRESUMED_GONE_SECONDS = 5 * ANNOUNCE_EVERY_SECONDS,
    START_MS = 10000,
    RETELL_MS = 600000, /* that it lacks the cache */

    /* In a large cluster something has always changed. Reading gets a tenth of the time. */
    READING_SHARE_DIVISOR = 10,
    LONGEST_REST_MS = 10000,
};

struct DbThread {
    Thread thread;

    /* The thread holds the lock only to swap these, never while it uses the database. */
    pthread_mutex_t lock;
    Sizer sizer;
    Error blindness;
    Batch queue;
    RowCounts counts;

    /* The thread's own. */
    Db *db;
    Refresh refresh;
    int64_t started_ms, read_at_ms;
    Basis told_basis;
    int64_t retell_at_ms;
    Batch writing;
    int64_t noted_losses, announced_at;
    bool was_announced_blind;
    Error trouble; /* the last, so that a lasting one is reported once */
};

static void report_trouble(DbThread *db_thread, const char *what, const Error *error) {
    if (!text_equal(db_thread->trouble.message, error->message))
        log_warning("%s: %s", what, error->message);
    db_thread->trouble = *error;
}

/* Leaves in `fresh` the parts that it has replaced. */
static void exchange_parts(Sizer *sizer, Sizer *fresh) {
    const Sizer old = *sizer;
    *sizer = (Sizer){fresh->policy,
                     fresh->advice ? fresh->advice : old.advice,
                     fresh->owners ? fresh->owners : old.owners,
                     fresh->constraints ? fresh->constraints : old.constraints,
                     fresh->rooms ? fresh->rooms : old.rooms,
                     fresh->is_blind};
    *fresh = (Sizer){NULL, fresh->advice ? old.advice : NULL, fresh->owners ? old.owners : NULL,
                     fresh->constraints ? old.constraints : NULL, fresh->rooms ? old.rooms : NULL};
}

static bool read_news(DbThread *db_thread, Error *error) {
    const int64_t start_ms = clock_steady_ms();
    Sizer fresh;
    const bool ok = refresh_read(&db_thread->refresh, &fresh, error);
    pthread_mutex_lock(&db_thread->lock);
    exchange_parts(&db_thread->sizer, &fresh);
    db_thread->blindness = db_thread->refresh.shortfall;
    pthread_mutex_unlock(&db_thread->lock);
    sizer_free(&fresh);
    db_thread->read_at_ms =
        start_ms + MIN(READING_SHARE_DIVISOR * (clock_steady_ms() - start_ms), LONGEST_REST_MS);
    return ok;
}

/* The cache's first lists take a moment, which is no refresh to anybody. */
static bool is_starting(const DbThread *db_thread) {
    return db_thread->refresh.cache && db_thread->told_basis == BASIS_NONE &&
           db_thread->refresh.basis != BASIS_CACHE &&
           clock_steady_ms() < db_thread->started_ms + START_MS;
}

static void tell_basis(DbThread *db_thread) {
    const Refresh *refresh = &db_thread->refresh;
    const bool is_same =
        refresh->basis == db_thread->told_basis &&
        (refresh->basis == BASIS_CACHE || clock_steady_ms() < db_thread->retell_at_ms);
    if (is_same || is_starting(db_thread))
        return;
    db_thread->told_basis = refresh->basis;
    db_thread->retell_at_ms = clock_steady_ms() + RETELL_MS;
    if (refresh->basis == BASIS_CACHE)
        log_info("the webhook has read the cluster, and is ready");
    else if (refresh->basis == BASIS_PASS)
        log_warning("the webhook goes by the latest pass: %s", refresh->shortfall.message);
    else
        log_warning("the webhook changes no pod: %s", refresh->shortfall.message);
}

/* A pass must not count on changes that a blind webhook will not make. */
static bool is_due_to_announce(const DbThread *db_thread, int64_t now) {
    const bool is_blind = db_thread->refresh.basis == BASIS_NONE;
    return !(is_blind && is_starting(db_thread)) &&
           (now >= db_thread->announced_at + ANNOUNCE_EVERY_SECONDS ||
            is_blind != db_thread->was_announced_blind);
}

/* A dry run may have taken a live webhook's place, or may be a trial beside it. */
static void announce(const DbThread *db_thread) {
    SizingPolicy in_effect = *db_thread->refresh.policy;
    if (in_effect.is_dry && policy_is_live(db_thread->db, "webhook", PRESUMED_GONE_SECONDS))
        return;
    in_effect.is_dry |= db_thread->refresh.basis == BASIS_NONE;
    policy_announce(db_thread->db, "webhook", &in_effect);
}

/* Returns the losses that the record does not have yet. */
static int64_t take_queue(DbThread *db_thread) {
    pthread_mutex_lock(&db_thread->lock);
    if (!db_thread->writing.rows) {
        db_thread->writing = db_thread->queue;
        db_thread->queue = (Batch){0};
    }
    int64_t unnoted = db_thread->counts.lost - db_thread->noted_losses;
    pthread_mutex_unlock(&db_thread->lock);
    return unnoted;
}

static void settle_batch(DbThread *db_thread, bool was_written) {
    pthread_mutex_lock(&db_thread->lock);
    db_thread->counts.waiting -= db_thread->writing.rows;
    *(was_written ? &db_thread->counts.written : &db_thread->counts.lost) +=
        db_thread->writing.rows;
    pthread_mutex_unlock(&db_thread->lock);
    batch_clear(&db_thread->writing);
}

/* Rows outwait a lock, which will be freed. They do not outwait a full disk. */
static void write_rows(DbThread *db_thread) {
    Db *db = db_thread->db;
    int64_t losses = take_queue(db_thread), now = clock_now();
    bool announces = is_due_to_announce(db_thread, now);
    if (!db_thread->writing.rows && !losses && !announces)
        return;
    db_begin_write(db);
    batch_record(&db_thread->writing, db);
    if (losses)
        batch_record_loss(db, losses,
                          *db_thread->trouble.message
                              ? db_thread->trouble.message
                              : "rows came faster than they could be written");
    if (announces)
        announce(db_thread);

    Error error;
    if (db_commit(db, &error)) {
        db_thread->noted_losses += losses;
        if (announces) {
            db_thread->announced_at = now;
            db_thread->was_announced_blind = db_thread->refresh.basis == BASIS_NONE;
        }
        db_thread->trouble = (Error){0};
        if (losses)
            log_warning("%" PRId64 " rows of admissions were lost", losses);
        settle_batch(db_thread, true);
    } else if (error.kind == ERROR_BUSY) {
        db_thread->trouble = error;
    } else {
        report_trouble(db_thread, "admissions are answered, and not recorded", &error);
        settle_batch(db_thread, false);
    }
}

static void keep(void *context) {
    DbThread *db_thread = context;
    while (!stop_is_due()) {
        tell_basis(db_thread);
        write_rows(db_thread);
        if (clock_steady_ms() >= db_thread->read_at_ms)
            read_news(db_thread, &(Error){0}); /* A failure blinds it, and is told as that. */
        clock_sleep_ms(TICK_MS);
    }
}

static void db_thread_free(DbThread *db_thread) {
    batch_clear(&db_thread->queue);
    batch_clear(&db_thread->writing);
    sizer_free(&db_thread->sizer);
    arena_free(&db_thread->refresh.arena);
    pthread_mutex_destroy(&db_thread->lock);
    free(db_thread);
}

DbThread *db_thread_start(Db *db, const SizingPolicy *policy, ObjectCache *cache, Error *error) {
    DbThread *db_thread = memory_zeroed(sizeof *db_thread);
    *db_thread = (DbThread){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .db = db,
                            .refresh = {db, policy, cache},
                            .started_ms = clock_steady_ms()};
    if (read_news(db_thread, error)) {
        db_set_patience(db, PATIENCE_MS);
        if (thread_start(&db_thread->thread, keep, db_thread, error))
            return db_thread;
    }
    db_thread_free(db_thread);
    return NULL;
}

void db_thread_stop(DbThread *db_thread) {
    thread_stop(&db_thread->thread);
    db_set_patience(db_thread->db, LAST_PATIENCE_MS);
    write_rows(db_thread);
    if (!db_thread->writing.rows) /* a batch that had been waiting went first */
        write_rows(db_thread);
    int64_t lost = db_thread->counts.waiting + db_thread->counts.lost - db_thread->noted_losses;
    if (lost)
        log_warning("%" PRId64 " row%s of admissions could not be written: %s", lost,
                    text_plural(lost), db_thread->trouble.message);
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
    bool ok = review_answer(&db_thread->sizer, bytes, length, arena, answer, error);
    if (ok)
        enqueue(db_thread, &answer->admission);
    pthread_mutex_unlock(&db_thread->lock);
    return ok;
}

bool db_thread_is_ready(DbThread *db_thread, Error *error) {
    pthread_mutex_lock(&db_thread->lock);
    const bool is_ready = !db_thread->sizer.is_blind;
    *error = db_thread->blindness;
    pthread_mutex_unlock(&db_thread->lock);
    return is_ready;
}

RowCounts db_thread_count_rows(DbThread *db_thread) {
    pthread_mutex_lock(&db_thread->lock);
    RowCounts counts = db_thread->counts;
    pthread_mutex_unlock(&db_thread->lock);
    return counts;
}
