#include "rightsize/webhook/keeper.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "rightsize/admission/batch.h"
#include "sql.h"

enum {
    TICK_MS = 50,      /* rows gather this long, and other writers get their turn */
    PATIENCE_MS = 200, /* for the write lock, before looking for news and trying again */
    LAST_PATIENCE_MS = 3000,
    MOST_QUEUED_ROWS = 30000, /* about 9 MiB, and as much again may be being written */
    ANNOUNCE_EVERY_SECONDS = 3600,
};

/* Tells one state of the database from another. */
typedef struct {
    int64_t usage, pass;
} Edition;

struct Keeper {
    const SizingPolicy *policy;
    Thread thread;

    /* The thread holds the lock only to swap these, never while it uses the database. */
    pthread_mutex_t lock;
    AdviceBook *advice;
    Restraints *restraints;
    Batch queue;
    RowCounts counts;

    /* The thread's own. */
    Db *db;
    Edition edition;
    Batch writing;
    int64_t noted_losses, announced_at;
    Error trouble; /* the last, so that a lasting one is reported once */
};

static void report_trouble(Keeper *keeper, const char *what, const Error *error) {
    if (!text_equal(keeper->trouble.message, error->message))
        log_warning("%s: %s", what, error->message);
    keeper->trouble = *error;
}

static bool read_news(Keeper *keeper, Error *error) {
    Db *db = keeper->db;
    AdviceBook *advice = NULL;
    Restraints *restraints = NULL;
    db_begin_read(db);
    const Edition edition = {db_integer(db, SQL_USAGE_EDITION), db_integer(db, SQL_PASS_EDITION)};
    if (edition.usage != keeper->edition.usage)
        advice = advice_load(db, &keeper->policy->keying, keeper->policy->percentile);
    if (advice || edition.pass != keeper->edition.pass)
        restraints = restraints_load(db);
    bool ok = db_commit(db, error);
    if (ok && restraints) {
        pthread_mutex_lock(&keeper->lock);
        Restraints *old_restraints = keeper->restraints;
        AdviceBook *old_advice = advice ? keeper->advice : NULL;
        keeper->restraints = restraints;
        keeper->advice = advice ? advice : keeper->advice;
        pthread_mutex_unlock(&keeper->lock);
        keeper->edition = edition;
        advice = old_advice;
        restraints = old_restraints;
    }
    advice_free(advice);
    restraints_free(restraints);
    return ok;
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
    bool announces = now >= keeper->announced_at + ANNOUNCE_EVERY_SECONDS;
    if (!keeper->writing.rows && !losses && !announces)
        return;
    db_begin_write(db);
    batch_record(&keeper->writing, db);
    if (losses)
        batch_record_loss(db, losses,
                          *keeper->trouble.message ? keeper->trouble.message
                                                   : "rows came faster than they could be written");
    if (announces)
        policy_announce(db, "webhook", keeper->policy);

    Error error;
    if (db_commit(db, &error)) {
        keeper->noted_losses += losses;
        keeper->announced_at = announces ? now : keeper->announced_at;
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
        Error error;
        write_rows(keeper);
        if (!read_news(keeper, &error))
            report_trouble(keeper, "answering from what was read before", &error);
        clock_sleep_ms(TICK_MS);
    }
}

static void keeper_free(Keeper *keeper) {
    batch_clear(&keeper->queue);
    batch_clear(&keeper->writing);
    advice_free(keeper->advice);
    restraints_free(keeper->restraints);
    pthread_mutex_destroy(&keeper->lock);
    free(keeper);
}

Keeper *keeper_start(Db *db, const SizingPolicy *policy, Error *error) {
    Keeper *keeper = memory_zeroed(sizeof *keeper);
    *keeper = (Keeper){policy, .lock = PTHREAD_MUTEX_INITIALIZER, .db = db, .edition = {-1, -1}};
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
    const Sizer sizer = {keeper->policy, keeper->advice, keeper->restraints};
    bool ok = review_answer(&sizer, bytes, length, arena, answer, error);
    if (ok)
        enqueue(keeper, &answer->admission);
    pthread_mutex_unlock(&keeper->lock);
    return ok;
}

RowCounts keeper_count_rows(Keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    RowCounts counts = keeper->counts;
    pthread_mutex_unlock(&keeper->lock);
    return counts;
}
