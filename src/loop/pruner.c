#include "loop/pruner.h"

#include "base/log.h"
#include "store/prune.h"

static void prune(void *context) {
    BackgroundPruner *pruner = context;
    prune_after_pass(pruner->store.db, &SYSTEM_CLOCK, 0);
    pruner->is_busy = false;
}

void pruner_stop(BackgroundPruner *pruner) {
    pruner->thread.is_stopping = true;
    if (pruner->is_busy)
        db_interrupt(pruner->store.db);
    thread_stop(&pruner->thread);
    db_close(pruner->store.db); /* The file is migrated already, so the store holds no lock. */
    pruner->store.db = NULL;
    pruner->is_busy = false;
}

void pruner_start_if_due(BackgroundPruner *pruner, const Store *store) {
    if (pruner->is_busy)
        return;
    pruner_stop(pruner);
    if (stop_is_due() || !prune_is_due(store->db))
        return;
    Error error;
    pruner->is_busy = true;
    if (!store_open_beside_passes(&pruner->store, store->path, STORE_MUST_EXIST, &error) ||
        !thread_start(&pruner->thread, prune, pruner, &error)) {
        pruner->is_busy = false;
        log_warning("could not prune: %s", error.message);
    }
}
