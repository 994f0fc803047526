#include "rightsize/webhook/keeper.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "rightsize/admission/batch.h"
#include "rightsize/webhook/news.h"

enum {
    TICK_MS = 50,      /* rows gather this long, and other writers get their turn */
    PATIENCE_MS = 200, /* for the write lock, before looking for news and trying again */
    LAST_PATIENCE_MS = 3000,
    MOST_QUEUED_ROWS = 30000, /* about 9 MiB, and as much again may be being written */
    ANNOUNCE_EVERY_SECONDS = 60,
    PRESUMED_GONE_SECONDS = 5 * ANNOUNCE_EVERY_SECONDS,
    START_MS = 10000,
    RETELL_MS = 600000, /* that it lacks the mirror */

    /* In a large cluster something has always changed. Reading gets a tenth of the time. */
    READING_SHARE_DIVISOR = 10,
    LONGEST_REST_MS = 10000,
};

struct Keeper {
    Thread thread;

    /* The thread holds the lock only to swap these, never while it uses the database. */
    pthread_mutex_t lock;
    Sizer sizer;
    Error blindness;
    Batch queue;
    RowCounts counts;

    /* The thread's own. */
    Db *db;
    News news;
    int64_t started_ms, read_at_ms;
    Basis told_basis;
    int64_t retell_at_ms;
    Batch writing;
    int64_t noted_losses, announced_at;
    bool was_announced_blind;
    Error trouble; /* the last, so that a lasting one is reported once */
};

static void report_trouble(Keeper *keeper, const char *what, const Error *error) {
    if (!text_equal(keeper->trouble.message, error->message))
        log_warning("%s: %s", what, error->message);
    keeper->trouble = *error;
}

/* Leaves in `fresh` the parts that it has replaced. */
static void exchange_parts(Sizer *sizer, Sizer *fresh) {
    const Sizer old = *sizer;
    *sizer = (Sizer){fresh->policy,
                     fresh->advice ? fresh->advice : old.advice,
                     fresh->owners ? fresh->owners : old.owners,
                     fresh->restraints ? fresh->restraints : old.restraints,
                     fresh->rooms ? fresh->rooms : old.rooms,
                     fresh->is_blind};
    *fresh = (Sizer){NULL, fresh->advice ? old.advice : NULL, fresh->owners ? old.owners : NULL,
                     fresh->restraints ? old.restraints : NULL, fresh->rooms ? old.rooms : NULL};
}

static bool read_news(Keeper *keeper, Error *error) {
    const int64_t start_ms = clock_steady_ms();
    Sizer fresh;
    const bool ok = news_read(&keeper->news, &fresh, error);
    pthread_mutex_lock(&keeper->lock);
    exchange_parts(&keeper->sizer, &fresh);
    keeper->blindness = keeper->news.shortfall;
    pthread_mutex_unlock(&keeper->lock);
    sizer_free(&fresh);
    keeper->read_at_ms =
        start_ms + MIN(READING_SHARE_DIVISOR * (clock_steady_ms() - start_ms), LONGEST_REST_MS);
    return ok;
}

/* The mirror's first lists take a moment, which is no news to anybody. */
static bool is_starting(const Keeper *keeper) {
    return keeper->news.mirror && keeper->told_basis == BASIS_NONE &&
           keeper->news.basis != BASIS_MIRROR && clock_steady_ms() < keeper->started_ms + START_MS;
}

static void tell_basis(Keeper *keeper) {
    const News *news = &keeper->news;
    const bool is_same = news->basis == keeper->told_basis &&
                         (news->basis == BASIS_MIRROR || clock_steady_ms() < keeper->retell_at_ms);
    if (is_same || is_starting(keeper))
        return;
    keeper->told_basis = news->basis;
    keeper->retell_at_ms = clock_steady_ms() + RETELL_MS;
    if (news->basis == BASIS_MIRROR)
        log_info("the webhook has read the cluster, and is ready");
    else if (news->basis == BASIS_PASS)
        log_warning("the webhook goes by the latest pass: %s", news->shortfall.message);
    else
        log_warning("the webhook changes no pod: %s", news->shortfall.message);
}

/* A pass must not count on changes that a blind webhook will not make. */
static bool is_due_to_announce(const Keeper *keeper, int64_t now) {
    const bool is_blind = keeper->news.basis == BASIS_NONE;
    return !(is_blind && is_starting(keeper)) &&
           (now >= keeper->announced_at + ANNOUNCE_EVERY_SECONDS ||
            is_blind != keeper->was_announced_blind);
}

/* A dry run may have taken a live webhook's place, or may be a trial beside it. */
static void announce(const Keeper *keeper) {
    SizingPolicy in_effect = *keeper->news.policy;
    if (in_effect.is_dry && policy_is_live(keeper->db, "webhook", PRESUMED_GONE_SECONDS))
        return;
    in_effect.is_dry |= keeper->news.basis == BASIS_NONE;
    policy_announce(keeper->db, "webhook", &in_effect);
}

/* Returns the losses that the record does not have yet. */
static int64_t take_queue(Keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    if (!keeper->writing.rows) {
        keeper->writing = keeper->queue;
        keeper->queue = (Batch){0};
    }
    int64_t unnoted = keeper->counts.lost - keeper->noted_losses;
    pthread_mutex_unlock(&keeper->lock);
    return unnoted;
}

static void settle_batch(Keeper *keeper, bool was_written) {
    pthread_mutex_lock(&keeper->lock);
    keeper->counts.waiting -= keeper->writing.rows;
    *(was_written ? &keeper->counts.written : &keeper->counts.lost) += keeper->writing.rows;
    pthread_mutex_unlock(&keeper->lock);
    batch_clear(&keeper->writing);
}

/* Rows outwait a lock, which will be freed. They do not outwait a full disk. */
static void write_rows(Keeper *keeper) {
    Db *db = keeper->db;
    int64_t losses = take_queue(keeper), now = clock_now();
    bool announces = is_due_to_announce(keeper, now);
    if (!keeper->writing.rows && !losses && !announces)
        return;
    db_begin_write(db);
    batch_record(&keeper->writing, db);
    if (losses)
        batch_record_loss(db, losses,
                          *keeper->trouble.message ? keeper->trouble.message
                                                   : "rows came faster than they could be written");
    if (announces)
        announce(keeper);

    Error error;
    if (db_commit(db, &error)) {
        keeper->noted_losses += losses;
        if (announces) {
            keeper->announced_at = now;
            keeper->was_announced_blind = keeper->news.basis == BASIS_NONE;
        }
        keeper->trouble = (Error){0};
        if (losses)
            log_warning("%" PRId64 " rows of admissions were lost", losses);
        settle_batch(keeper, true);
    } else if (error.kind == ERROR_BUSY) {
        keeper->trouble = error;
    } else {
        report_trouble(keeper, "admissions are answered, and not recorded", &error);
        settle_batch(keeper, false);
    }
}

static void keep(void *context) {
    Keeper *keeper = context;
    while (!stop_is_due()) {
        tell_basis(keeper);
        write_rows(keeper);
        if (clock_steady_ms() >= keeper->read_at_ms)
            read_news(keeper, &(Error){0}); /* A failure blinds it, and is told as that. */
        clock_sleep_ms(TICK_MS);
    }
}

static void keeper_free(Keeper *keeper) {
    batch_clear(&keeper->queue);
    batch_clear(&keeper->writing);
    sizer_free(&keeper->sizer);
    arena_free(&keeper->news.arena);
    pthread_mutex_destroy(&keeper->lock);
    free(keeper);
}

Keeper *keeper_start(Db *db, const SizingPolicy *policy, Mirror *mirror, Error *error) {
    Keeper *keeper = memory_zeroed(sizeof *keeper);
    *keeper = (Keeper){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .db = db,
                       .news = {db, policy, mirror},
                       .started_ms = clock_steady_ms()};
    if (read_news(keeper, error)) {
        db_set_patience(db, PATIENCE_MS);
        if (thread_start(&keeper->thread, keep, keeper, error))
            return keeper;
    }
    keeper_free(keeper);
    return NULL;
}

void keeper_stop(Keeper *keeper) {
    thread_stop(&keeper->thread);
    db_set_patience(keeper->db, LAST_PATIENCE_MS);
    write_rows(keeper);
    if (!keeper->writing.rows) /* a batch that had been waiting went first */
        write_rows(keeper);
    int64_t lost = keeper->counts.waiting + keeper->counts.lost - keeper->noted_losses;
    if (lost)
        log_warning("%" PRId64 " row%s of admissions could not be written: %s", lost,
                    text_plural(lost), keeper->trouble.message);
    keeper_free(keeper);
}

static void enqueue(Keeper *keeper, const Admission *admission) {
    int64_t rows = (int64_t)admission->changes.count;
    if (keeper->queue.rows + rows > MOST_QUEUED_ROWS) {
        keeper->counts.lost += rows;
        return;
    }
    batch_add(&keeper->queue, admission);
    keeper->counts.waiting += rows;
}

bool keeper_answer(Keeper *keeper, const char *bytes, size_t length, Arena *arena, Answer *answer,
                   Error *error) {
    pthread_mutex_lock(&keeper->lock);
    bool ok = review_answer(&keeper->sizer, bytes, length, arena, answer, error);
    if (ok)
        enqueue(keeper, &answer->admission);
    pthread_mutex_unlock(&keeper->lock);
    return ok;
}

bool keeper_is_ready(Keeper *keeper, Error *error) {
    pthread_mutex_lock(&keeper->lock);
    const bool is_ready = !keeper->sizer.is_blind;
    *error = keeper->blindness;
    pthread_mutex_unlock(&keeper->lock);
    return is_ready;
}

RowCounts keeper_count_rows(Keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    RowCounts counts = keeper->counts;
    pthread_mutex_unlock(&keeper->lock);
    return counts;
}
