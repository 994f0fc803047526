/* rewind: the way back for a file whose last passes had a clock in the future. */
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "sql.h"
#include "store/coverage.h"
#include "store/future_runs.h"
#include "store/prune.h"
#include "store/runs.h"
#include "world/kubernetes/cluster_client.h"

/* A clock that is behind would make good passes look like those of the future. */
static bool check_time(Flags *flags, Store *store, Error *error) {
    RunHistory history;
    if (!runs_read_history(store->db, &flags->arena, &history, error))
        return false;
    if (!history.cluster_uid)
        return true;
    if (flags->at)
        return error_input(
            error, "--to is for a file of snapshots: a live one goes back only to the present");
    ClusterClient cluster;
    bool ok = cluster_client_open(&cluster, &SYSTEM_PLATFORM, store, flags->pass.kubeconfig,
                                  flags->pass.context, error)
                  ? skew_check(&SYSTEM_CLOCK, cluster.skew, "the API server", error)
                  : error_wrap(error, "could not check the clock against the cluster's");
    cluster_client_close(&cluster);
    return ok;
}

static const char *name_copy(Flags *flags, const Store *store) {
    const char *path = flags->out;
    for (int number = 1; !path || (!flags->out && access(path, F_OK) == 0); number++)
        path = arena_format(&flags->arena, "%s.before-rewind-%d", store->path, number);
    return path;
}

static void print_result(Flags *flags, Db *db, FutureRuns runs, int64_t time, const char *copy) {
    if (db_integer(db, SQL_HAS_PAUSE_FROM_THE_FUTURE, BIND_INTEGER(":time", time)))
        log_warning("a pause that is dated in the future stands until `plimsoll resume`");
    if (output_object_as_data(flags->output,
                              json_pack("{sI sI so}", "runs",
                                        (json_int_t)(copy ? runs.last_run - runs.first_run + 1 : 0),
                                        "live_decisions", (json_int_t)runs.live_decisions, "copy",
                                        copy ? json_text(copy) : json_null())))
        return;
    if (!copy) {
        output_line("No pass is later than %s.", clock_format_time(&flags->arena, time));
        return;
    }
    output_line("Set aside runs %" PRId64 " to %" PRId64 ", with %" PRId64
                " live decision%s. Only %s has them now.",
                runs.first_run, runs.last_run, runs.live_decisions,
                text_plural(runs.live_decisions), copy);
    output_line("Now %s.", coverage_describe(&flags->arena, coverage_read(db)));
}

static bool set_future_aside(Flags *flags, Store *store, Error *error) {
    Db *db = store->db;
    int64_t time = flags->at ? flags->at : clock_now(&SYSTEM_CLOCK);
    const FutureRuns runs = future_find(db, time);
    const char *copy = runs.first_run ? name_copy(flags, store) : NULL;
    /* A prune that was stopped is finished first, since its list of rows counts on the later ones.
     */
    if (copy &&
        !(prune_run(db, &SYSTEM_CLOCK, (PruneOptions){.retain_seconds = 0}, &(Pruned){0}, error) &&
          commands_back_up(db, &flags->arena, copy, &(int64_t){0}, error) &&
          future_drop(db, runs, time, copy, flags->reason, error)))
        return false;
    print_result(flags, db, runs, time, copy);
    return true;
}

bool command_rewind(Flags *flags, Error *error) {
    Store store;
    bool ok = commands_open_beside_passes(flags, &store, STORE_MUST_EXIST, error) &&
              check_time(flags, &store, error);
    if (ok) {
        const char *path = store.path;
        store_close(&store);
        ok = store_open_for_pass(&store, path, error) ||
             (error->kind == ERROR_BUSY && error_wrap(error, "stop the passes first"));
    }
    ok = ok && set_future_aside(flags, &store, error);
    return commands_close(&store, error) && ok;
}
