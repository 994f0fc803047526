/* Writes the record of live passes, one a minute, over a simulated cluster.
 *
 *     generate-month FILE HOURS NODES
 *
 * A minute in which nothing has changed and no timer expires is recorded without being planned,
 * since its plan would be empty and its findings the same. `plimsoll replay` checks the first. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/flags.h"
#include "simulated_world.h"
#include "store/runs.h"

#define START INT64_C(1772409600) /* Monday, 2 March 2026 */

/* An event that repeats. */
typedef struct {
    int64_t first, period, length;
} Recurrence;

static const Recurrence CRON_IS_DOWN = {3 * HOUR + 10 * MINUTE, 7 * DAY + 5 * HOUR, 47 * MINUTE};
static const Recurrence SERVER_IS_DOWN = {5 * HOUR + 20 * MINUTE, 4 * DAY + 7 * HOUR, 6 * MINUTE};
static const Recurrence FLAG_IS_CHANGED = {10 * HOUR, 12 * DAY, 6 * DAY};

/* When the first timer after the latest pass expires, or a backoff is forgotten. */
static const char NEXT_TIMER[] =
    "SELECT min(at) FROM (SELECT expires_unix AS at FROM running_timers UNION ALL"
    "  SELECT failed_unix + (config ->> 'node-group-backoff-reset-timeout')"
    "  FROM backoffs, latest_pass)"
    "WHERE at >= (SELECT now_unix FROM latest_pass)";

typedef struct {
    SimCluster cluster;
    Store store;
    Flags flags;
    Provider *provider;
    SimulatedWorld simulated;
    const char *config;
    bool has_changed_flag;
    int64_t quiet_until; /* unless the cluster changes */
    int64_t passes, planned;
} Generator;

static bool is_during(const SimCluster *cluster, Recurrence recurrence) {
    const int64_t since_first = cluster->now - cluster->started_at - recurrence.first;
    return since_first >= 0 && since_first % recurrence.period < recurrence.length;
}

static void drop_flags(Generator *generator) {
    if (generator->provider)
        generator->provider->close(generator->provider);
    generator->provider = NULL;
    flags_free(&generator->flags);
}

static bool set_flags(Generator *generator, bool is_changed, Error *error) {
    char *words[] = {"--balance-similar-node-groups", "--max-drain-parallelism=10", "--retain=0",

                     is_changed ? "--scale-down-utilization-threshold=0.7"
                                : "--scale-down-utilization-threshold=0.65"};
    Flags *flags = &generator->flags;
    drop_flags(generator);
    if (!flags_parse(flags, FOR_RECONCILE, COUNT_OF(words), words, error))
        return false;
    generator->provider = provider_open(&flags->pass.provider, error);
    if (!generator->provider)
        return false;
    simulated_world_start(&generator->simulated, &generator->cluster, generator->provider);
    json_put(flags->config, "provider", generator->provider->settings);
    generator->config = json_canonical(&flags->arena, flags->config);
    generator->has_changed_flag = is_changed;
    generator->quiet_until = 0;
    return true;
}

static bool record_quiet_pass(Generator *generator, Error *error) {
    Db *db = generator->store.db;
    Run run = {.now = generator->cluster.now,
               .config = generator->config,
               .random = generator->simulated.world.random};
    db_begin_write(db);
    runs_start(db, &run);
    runs_add_pass(db, &run, false, -1);
    runs_finish(db, &run, run.now, 0, NULL);
    return db_commit(db, error);
}

static bool run_pass(Generator *generator, Error *error) {
    Db *db = generator->store.db;
    int64_t run_id;
    generator->planned++;
    if (!pass_run(&generator->store, &generator->simulated.world, &generator->flags.pass,
                  generator->config, &run_id, error))
        return generator->cluster.is_unreachable;
    const int64_t next_timer = db_integer(db, NEXT_TIMER);
    generator->quiet_until = next_timer ? next_timer : INT64_MAX;
    return db_check(db, error);
}

static bool simulate_minute(Generator *generator, int64_t now, Error *error) {
    SimCluster *cluster = &generator->cluster;
    cluster_advance(cluster, now);
    cluster->is_unreachable = is_during(cluster, SERVER_IS_DOWN);
    if (is_during(cluster, CRON_IS_DOWN))
        return true;
    const bool is_changed = is_during(cluster, FLAG_IS_CHANGED);
    if (is_changed != generator->has_changed_flag && !set_flags(generator, is_changed, error))
        return false;
    generator->passes++;
    const bool is_quiet = !json_array_size(cluster->changes) && now < generator->quiet_until &&
                          !cluster->is_unreachable;
    return (is_quiet ? record_quiet_pass : run_pass)(generator, error);
}

static bool generate(const char *path, int64_t hours, int64_t nodes, Error *error) {
    if (access(path, F_OK) == 0)
        return error_input(error, "%s exists already", path);
    Generator generator = {.store.lock = -1};
    cluster_start(&generator.cluster, START, nodes);
    bool ok =
        set_flags(&generator, false, error) && store_open_for_pass(&generator.store, path, error);
    if (ok)
        db_script(generator.store.db, "PRAGMA synchronous = OFF; PRAGMA cache_size = -200000");
    for (int64_t elapsed = 0; ok && elapsed < hours * HOUR; elapsed += MINUTE) {
        if (elapsed % HOUR == 0)
            log_progress("Hour %" PRId64 " of %" PRId64, elapsed / HOUR + 1, hours);
        ok = simulate_minute(&generator, START + elapsed, error);
    }
    log_progress_end();
    if (ok)
        printf("%" PRId64 " runs, of which %" PRId64 " were not quiet; %" PRId64
               " Machines and %" PRId64 " pods\n",
               generator.passes, generator.planned, generator.cluster.machines_made,
               generator.cluster.pods_made);
    store_close(&generator.store);
    drop_flags(&generator);
    cluster_free(&generator.cluster);
    return ok;
}

int main(int argc, char **argv) {
    json_setup();
    log_enable_progress(true);
    Error error;
    int64_t hours, nodes;
    const bool ok = argc == 4 && text_to_integer(argv[2], &hours) && hours > 0 &&
                            text_to_integer(argv[3], &nodes) && nodes > 0
                        ? generate(argv[1], hours, nodes, &error)
                        : error_input(&error, "usage: generate-month FILE HOURS NODES");
    if (!ok)
        log_error(error.message);
    return ok ? 0 : (int)error.kind;
}
