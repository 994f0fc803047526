#include "loop/sizers.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

enum {
    RETRY_SECONDS = 5
};

bool sizers_open(Sizers *sizers, Error *error) {
    Collection trial = {0};
    bool ok = !sizers->collect->server.url ||
              collection_open(&trial, &SYSTEM_PLATFORM, sizers->collect, error);
    collection_close(&trial);
    return ok && (!sizers->webhook->certificate_folder ||
                  (sizers->server = server_open(sizers->webhook, error)));
}

static void collect(void *context) {
    const Sizers *sizers = context;
    const SizingPolicy *policy = sizers->policy;
    do {
        Collection collection; /* opened each time, so that a token that has rotated is read */
        Error error;
        if (collection_open(&collection, &SYSTEM_PLATFORM, sizers->collect, &error) &&
            collection_run(&collection, sizers->collector_db, &policy->keying, policy->max_level,
                           &error))
            log_info("collected %" PRId64 " sample%s", collection.samples,
                     text_plural(collection.samples));
        else if (!stop_is_due())
            log_warning("could not collect: %s", error.message);
        collection_close(&collection);
    } while (stop_or_sleep_ms(&SYSTEM_CLOCK, 1000 * MAX(1, sizers->collect_seconds)));
}

static void admit(void *context) {
    const Sizers *sizers = context;
    Error error;
    while (!server_run(sizers->server, sizers->webhook_db, sizers->policy, &error)) {
        log_warning("the webhook could not start: %s", error.message);
        if (!stop_or_sleep_ms(&SYSTEM_CLOCK, 1000L * RETRY_SECONDS))
            break;
    }
}

static bool connect_to(const char *path, Db **db, Error *error) {
    Store store;
    bool ok = store_open_beside_passes(&store, path, STORE_MUST_EXIST, error);
    *db = store.db; /* all there is to it: the file is current, so no lock was taken */
    return ok;
}

bool sizers_start(Sizers *sizers, const char *db_path, Error *error) {
    return (!sizers->collect->server.url ||
            (connect_to(db_path, &sizers->collector_db, error) &&
             thread_start(&sizers->collector, collect, sizers, error))) &&
           (!sizers->server || (connect_to(db_path, &sizers->webhook_db, error) &&
                                thread_start(&sizers->admitter, admit, sizers, error)));
}

void sizers_close(Sizers *sizers) {
    thread_stop(&sizers->collector);
    thread_stop(&sizers->admitter);
    server_close(sizers->server);
    db_close(sizers->collector_db);
    db_close(sizers->webhook_db);
}
