/* pause, resume and forget: an operator's commands, which the next pass obeys. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/commands.h"
#include "pause/pauses.h"
#include "sql.h"
#include "store/commands.h"
#include "store/format.h"
#include "store/runs.h"

static PauseOptions options_of(const Flags *flags) {
    return (PauseOptions){&SYSTEM_PLATFORM,      flags->group,
                          flags->reason,         flags->pauses_scale_down_only,
                          flags->pause_seconds,  flags->pass.kubeconfig,
                          flags->pass.context,   flags->pause_namespace,
                          flags->pass.lease.name};
}

static bool resolve_group(Flags *flags, const Store *store, Error *error) {
    const char *ids =
        format_is_current(store->db, store->version) ? SQL_GROUPS_EVER : SQL_GROUPS_IN_ANY_FORMAT;
    return !flags->group ||
           commands_resolve_group(store->db, ids, &flags->arena, &flags->group, error);
}

static bool names_cluster(const Flags *flags) {
    return flags->pass.kubeconfig || flags->pass.context;
}

/* Says why this cannot be the file of the passes that are meant, or returns NULL. A file of
 * snapshots or dry runs at the default path is most likely left from a first try. */
static const char *why_not_passes_file(Flags *flags, const Store *store, const RunHistory *history,
                                       bool resumes) {
    if (store->is_temporary)
        return arena_format(&flags->arena, "there is no database at %s", store->path);
    if (resumes && db_integer(store->db, SQL_HAS_A_PAUSE))
        return NULL;
    if (!history->last_time)
        return arena_format(&flags->arena, "no pass has run in %s", store->path);
    if (history->is_bound && !history->cluster_uid &&
        (names_cluster(flags) || !commands_name_database(flags)))
        return arena_format(&flags->arena, "%s has only read snapshots", store->path);
    if (!commands_name_database(flags) && !db_integer(store->db, SQL_HAS_LIVE_PASS))
        return arena_format(&flags->arena, "no live pass has read a cluster into %s", store->path);
    return NULL;
}

/* Without the passes' file, a temporary store leads to the cluster's copy alone. */
static bool open_for_pause(Flags *flags, Store *store, RunHistory *history, bool resumes,
                           Error *error) {
    const char *path = commands_database_path(flags, error);
    *store = (Store){.lock = -1};
    if (!path || !store_open_for_pause(store, path, error) ||
        !runs_read_history(store->db, &flags->arena, history, error))
        return false;
    const char *problem = why_not_passes_file(flags, store, history, resumes);
    if (!problem)
        return resolve_group(flags, store, error);
    if (flags->group || !names_cluster(flags))
        return error_failed(
            error, "nothing has changed: %s; name the passes' file with --db%s", problem,
            flags->group ? ", which --group needs" : ", or their cluster with --kubeconfig");
    *history = (RunHistory){0};
    store_close(store);
    return store_open_temporary(store, path, error);
}

static bool show_pauses(Flags *flags, const Store *store, const RunHistory *history,
                        const char *headline, const PauseResult *result, Error *error) {
    Query *query = db_query(store->db, SQL_PAUSES_NOW, BIND_INTEGER(":now", result->time));
    json_t *rows = query_all_rows(query);
    bool ok = db_check(store->db, error);
    if (ok && !output_as_data(flags->output, rows, query_columns(query))) {
        output_line("%s%s", headline,
                    result->is_published ? " The cluster's copy is up to date." : "");
        if (history->is_bound && !history->cluster_uid)
            output_line("%s has only read snapshots, so this reaches no cluster.", store->path);
        if (json_array_size(rows))
            output_table(rows, "paused node_group since until user reason");
    }
    json_decref(rows);
    return ok;
}

bool command_pause(Flags *flags, Error *error) {
    if (!flags->reason || !*text_trim(&flags->arena, flags->reason))
        return error_input(error, "pause needs --reason TEXT, for whoever finds it paused");
    if (flags->pause_seconds == 0)
        return error_input(error, "--for: a pause of no time does nothing");
    Store store;
    RunHistory history;
    PauseResult result = {0};
    bool ok = open_for_pause(flags, &store, &history, false, error);
    const PauseOptions options = options_of(flags);
    ok = ok && pauses_add(&store, &options, &result, error) &&
         show_pauses(flags, &store, &history, "Paused.", &result, error);
    return commands_close(&store, error) && ok;
}

bool command_resume(Flags *flags, Error *error) {
    Store store;
    RunHistory history;
    PauseResult result = {0};
    bool ok = open_for_pause(flags, &store, &history, true, error);
    const PauseOptions options = options_of(flags);
    ok = ok && pauses_end(&store, &options, &result, error);
    int64_t ended = result.ended;
    const char *headline =
        ended ? arena_format(&flags->arena, "Ended %" PRId64 " pause%s.", ended, text_plural(ended))
        : flags->group ? "That group has no pause of its own."
                       : "Nothing is paused.";
    ok = ok && show_pauses(flags, &store, &history, headline, &result, error);
    return commands_close(&store, error) && ok;
}

static bool forget(Flags *flags, Db *db, Error *error) {
    const char *group = flags->arguments.items[0];
    if (!commands_resolve_group(db, SQL_GROUPS_NOW, &flags->arena, &group, error))
        return false;
    db_begin_write(db);
    commands_record(db, (OperatorCommand){"forget", group, flags->reason});
    Query *query = db_query(db, SQL_LEARNED_FIELDS, BIND_TEXT(":node_group", group));
    json_t *rows = query_all_rows(query);
    bool ok = db_commit(db, error);
    if (ok && !output_as_data(flags->output, rows, query_columns(query)))
        output_line("The next pass forgets the %zu value%s that %s has from its nodes, and learns "
                    "afresh from any that it still has.",
                    json_array_size(rows), text_plural((int64_t)json_array_size(rows)), group);
    json_decref(rows);
    return ok;
}

bool command_forget(Flags *flags, Error *error) {
    if (!flags->arguments.count)
        return error_input(error, "forget needs a group: its ID, or the name that ends it");
    Store store;
    bool ok = commands_open_beside_passes(flags, &store, STORE_MUST_EXIST, error) &&
              forget(flags, store.db, error);
    return commands_close(&store, error) && ok;
}
