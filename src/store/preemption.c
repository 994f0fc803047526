#include "store/preemption.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "base/clock.h"
#include "base/free_lists.h"

enum {
    POLL_MS = 20,
    HANDOVER_MS = 2000,   /* for the command to take the lock */
    MOST_PREEMPTIONS = 3, /* of one transaction, so that commands cannot starve a pass */
};

struct Preemption {
    Store *store;
    pthread_mutex_t in_use; /* held while the work may use the database */
    sem_t has_ended;
};

void preemption_begin_write(Store *store) {
    store_set_signal(store, STORE_COMMAND_WAITS, true);
    db_begin_write(store->db);
    store_set_signal(store, STORE_COMMAND_WAITS, false);
}

static bool await_end(Preemption *preemption) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const long nanoseconds = time.tv_nsec + POLL_MS * 1000000L;
    time = (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_clockwait(&preemption->has_ended, CLOCK_MONOTONIC, &time) == 0;
}

static void *watch(void *context) {
    Preemption *preemption = context;
    Db *db = preemption->store->db;
    while (!await_end(preemption)) {
        if (!store_sees_signal(preemption->store, STORE_COMMAND_WAITS))
            continue;
        if (pthread_mutex_trylock(&preemption->in_use) == 0) {
            db_abandon_transaction(db);
            pthread_mutex_unlock(&preemption->in_use);
        } else {
            db_interrupt(db);
        }
    }
    free_lists_release();
    return NULL;
}

static bool run_watched(Store *store, PreemptibleWork *work, void *context, Error *error) {
    Preemption preemption = {store, PTHREAD_MUTEX_INITIALIZER};
    pthread_t watcher;
    sem_init(&preemption.has_ended, 0, 0);
    pthread_mutex_lock(&preemption.in_use);
    bool is_watched = pthread_create(&watcher, NULL, watch, &preemption) == 0;
    bool ok = work(context, &preemption, error);
    sem_post(&preemption.has_ended);
    if (is_watched)
        pthread_join(watcher, NULL);
    pthread_mutex_unlock(&preemption.in_use);
    sem_destroy(&preemption.has_ended);
    return ok;
}

static void await_handover(const Store *store) {
    for (int waited_ms = 0;
         waited_ms < HANDOVER_MS && store_sees_signal(store, STORE_COMMAND_WAITS);
         waited_ms += POLL_MS)
        clock_sleep_ms(&SYSTEM_CLOCK, POLL_MS);
}

bool preemption_run(Store *store, PreemptibleWork *work, void *context, Error *error) {
    const bool is_shared = store->lock >= 0;
    for (int preemptions = 0; is_shared && preemptions < MOST_PREEMPTIONS; preemptions++) {
        await_handover(store);
        db_begin_write(store->db);
        bool ok = run_watched(store, work, context, error);
        if (!db_resume(store->db))
            return ok;
    }
    db_begin_write(store->db);
    return work(context, NULL, error);
}

void preemption_leave_database(Preemption *preemption) {
    if (preemption)
        pthread_mutex_unlock(&preemption->in_use);
}

void preemption_return(Preemption *preemption) {
    if (preemption)
        pthread_mutex_lock(&preemption->in_use);
}
