/* pause, resume and forget: an operator's word, which the next pass obeys. */
#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "pass/pauses.h"
#include "sql.h"
#include "store/commands.h"
#include "store/coverage.h"

static PauseOptions options_of(const Flags *flags) {
    return (PauseOptions){
        flags->group,          flags->reason,          flags->pauses_scale_down_only,
        flags->pause_seconds,  flags->pass.kubeconfig, flags->pass.context,
        flags->pause_namespace};
}

static bool open_for_pause(Flags *flags, Store *store, Error *error) {
    if (!commands_open_beside_passes(flags, store, STORE_CREATE, error))
        return false;
    if (coverage_read(store->db).last_run)
        return !flags->group || commands_resolve_group(store->db, SQL_GROUPS_EVER, &flags->arena,
                                                       &flags->group, error);
    if (!db_check(store->db, error))
        return false;
    if (!flags->pass.kubeconfig)
        log_warning("no pass has run in %s; if passes use another file, name it with --db",
                    store->path);
    if (flags->group && strchr(flags->group, '/'))
        log_warning("no pass has run, so nothing shows that %s is a group", flags->group);
    return !flags->group || strchr(flags->group, '/') ||
           error_input(error, "--group: no pass has run, so give the group's whole ID");
}

static bool show_pauses(const Flags *flags, Db *db, const char *news, bool is_published,
                        Error *error) {
    Query *query = db_query(db, SQL_PAUSES_NOW, BIND_INTEGER(":now", commands_now(db)));
    json_t *rows = query_all_rows(query);
    bool ok = db_check(db, error);
    if (ok && !output_as_data(flags->output, rows, query_columns(query))) {
        output_line("%s%s", news, is_published ? " The cluster's copy is up to date." : "");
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
    bool is_published = false, ok = open_for_pause(flags, &store, error);
    const PauseOptions options = options_of(flags);
    ok = ok && pauses_add(&store, &options, &is_published, error) &&
         show_pauses(flags, store.db, "Paused.", is_published, error);
    return commands_close(&store, error) && ok;
}

bool command_resume(Flags *flags, Error *error) {
    Store store;
    int64_t ended = 0;
    bool is_published = false, ok = open_for_pause(flags, &store, error);
    const PauseOptions options = options_of(flags);
    ok = ok && pauses_end(&store, &options, &ended, &is_published, error);
    const char *news =
        ended ? arena_format(&flags->arena, "Ended %" PRId64 " pause%s.", ended, text_plural(ended))
        : flags->group ? "That group has no pause of its own."
                       : "Nothing is paused.";
    ok = ok && show_pauses(flags, store.db, news, is_published, error);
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
