#include "program.h"

#include <malloc.h>
#include <sqlite3.h>

#include "cli/flags.h"
#include "heap.h"
#include "rules/rules.h"
#include "store/format.h"

static const char DECISIONS_OF_RUN[] =
    "SELECT format('%s %s %s %+d: %s (%s)', uid, kind, coalesce(node, node_group), delta, outcome,"
    "              coalesce(outcome_detail, detail)) AS line "
    "FROM decisions WHERE run_id = :run_id"
    "   OR decision_id IN (SELECT decision_id FROM outcome_log WHERE run_id = :run_id)";

static const char VERDICTS[] =
    "SELECT format('%s: %s: %s', node, verdict, detail) AS line FROM node_verdicts WHERE last_run "
    "IS NULL "
    "UNION ALL SELECT format('%s: %s: %s %s', pod, verdict, node_group, detail) FROM pod_verdicts "
    "WHERE last_run IS NULL";

static const char COUNTS[] =
    "SELECT 'Decisions' AS heading, kind || ', ' || coalesce(outcome, iif(uid IS NULL, 'dry', "
    "'open'))"
    "       AS name, count(*) AS total "
    "FROM decision_log LEFT JOIN outcome_log USING (decision_id) GROUP BY 2 UNION ALL "
    "SELECT 'Outcomes', reason, count(*) FROM outcome_log GROUP BY 2 UNION ALL "
    "SELECT 'Actions', action, count(*) FROM action_log GROUP BY 2";

static const char *const ENDINGS[] = {[ENDING_OK] = "ok",
                                      [ENDING_FAILED] = "failed",
                                      [ENDING_SHUT_OUT] = "shut out",
                                      [ENDING_CRASHED] = "crashed"};

static Program programs[2] = {{0, "the first database"}, {1, "the second database"}};
Program *program = programs;

static struct {
    Flags flags;
    const char *config;
    Audits audits;
} settings;

/* Crashes ------------------------------------------------------------------------------------ */

bool program_takes_step(bool is_act) {
    if (program->is_in_pass && program->steps_to_crash && (is_act || !program->counts_only_acts) &&
        !--program->steps_to_crash) {
        fault_note(FAULT_CRASH, program->name);
        program->has_crashed = true;
    }
    return !program->has_crashed;
}

/* SQLite turns the commit into a rollback if this is not 0. */
static int on_commit(void *context) {
    return !program_takes_step(program->visit.read_version > 0);
}

static Program *other_program(void) {
    return &programs[!program->index];
}

/* As a paused virtual machine does, which may outlast its Lease. */
void program_may_freeze(bool is_act) {
    bool is_due = false;
    for (int chances = is_act ? 10 : 1; chances; chances--)
        is_due |= fault_is_due(FAULT_FREEZE);
    if (!is_due || other_program()->is_in_pass)
        return;
    fault_note(FAULT_FREEZE, program->name);
    for (int64_t turns = roll_between(1, 2); turns; turns--) {
        world_wait(roll(5 * MINUTE));
        program_run_rival(false);
    }
}

/* Passes ------------------------------------------------------------------------------------- */

static void add_flag(Texts *words, const char *name, int64_t value, const char *unit) {
    LIST_PUSH(&world.arena, *words,
              arena_format(&world.arena, "--%s=" NUMBER "%s", name, value, unit));
}

static void add_switch(Texts *words, const char *name, bool is_on) {
    LIST_PUSH(&world.arena, *words,
              arena_format(&world.arena, "--%s=%s", name, is_on ? "true" : "false"));
}

/* The clocks are short, so that few passes see many of them run out. */
void program_start(Audits audits) {
    static const char *const EXPANDERS[] = {"--expander=least-waste", "--expander=random",
                                            "--expander=most-pods", "--expander=least-nodes"};
    Texts words = text_split(&world.arena,
                             "--scale-down-unready-time=3m --scale-down-delay-after-add=2m "
                             "--scale-down-delay-after-failure=2m --max-node-provision-time=4m "
                             "--max-node-startup-time=4m --max-graceful-termination-sec=90 "
                             "--initial-node-group-backoff-duration=2m "
                             "--max-node-group-backoff-duration=8m "
                             "--node-group-backoff-reset-timeout=20m",
                             ' ');
    LIST_PUSH(&world.arena, words, EXPANDERS[roll(COUNT_OF(EXPANDERS))]);
    add_flag(&words, "scale-down-unneeded-time", UNNEEDED_SECONDS, "s");
    add_flag(&words, "scale-down-utilization-threshold", world.bounds.threshold, "e-2");
    add_flag(&words, "max-nodes-total", world.bounds.nodes, "");
    add_flag(&words, "max-drain-parallelism", world.bounds.drains, "");
    add_flag(&words, "max-scale-down-parallelism", world.bounds.removals, "");
    if (world.bounds.step)
        add_flag(&words, "max-nodes-per-scaleup", world.bounds.step, "");
    if (world.bounds.cores)
        LIST_PUSH(&world.arena, words,
                  arena_format(&world.arena, "--cores-total=0:" NUMBER, world.bounds.cores));
    add_flag(&words, "node-delete-delay-after-taint", one_in(4) ? 20 : 5, "s");
    add_flag(&words, "relist-interval", one_in(6) ? 0 : 1, "h");
    add_switch(&words, "cordon-node-before-terminating", !one_in(4));
    add_switch(&words, "balance-similar-node-groups", one_in(3));
    add_switch(&words, "enforce-node-group-min-size", one_in(3));
    add_switch(&words, "scale-down-delay-type-local", one_in(3));
    trace("flags: %s", texts_join(&world.arena, words, " "));

    Error error;
    flags_free(&settings.flags);
    settings.config = NULL;
    settings.audits = audits;
    REQUIRE_OK(
        "the simulation",
        flags_parse(&settings.flags, FOR_RECONCILE, (int)words.count, (char **)words.items, &error),
        error);
}

static ReplayFlags flags_to_replay(void) {
    return (ReplayFlags){&settings.flags.pass.policy, settings.config};
}

/* As `plimsoll reconcile` does. */
static bool reconcile(bool is_dry, int64_t *run_id, Error *error) {
    Flags *flags = &settings.flags;
    PassOptions options = flags->pass;
    options.is_dry = is_dry;
    Store store = {program->db, program->name, .lock = -1};
    Source source;
    REQUIRE_OK("the simulation", source_open(&source, &options, error), *error);
    if (!settings.config) {
        json_put(flags->config, "provider", source.provider->settings);
        settings.config = json_canonical(&flags->arena, flags->config);
    }
    const bool ok = pass_run(&store, &source, settings.config, run_id, error);
    source_close(&source);
    db_rollback(program->db);
    return ok;
}

void program_run_pass(bool is_dry) {
    trace("%s pass of %s", is_dry ? "DRY" : "LIVE", program->name);
    rules_begin_pass(is_dry);
    program->counts_only_acts = !one_in(4);
    program->steps_to_crash =
        fault_is_due(FAULT_CRASH) ? 1 + roll(program->counts_only_acts ? 1 + roll(24) : 45) : 0;
    world.is_in_pass = program->is_in_pass = true;
    Error error;
    int64_t run_id;
    const bool ok = reconcile(is_dry, &run_id, &error), has_crashed = program->has_crashed;
    program->is_in_pass = program->has_crashed = false;
    world.is_in_pass = other_program()->is_in_pass;

    const Ending ending = has_crashed                ? ENDING_CRASHED
                          : ok                       ? ENDING_OK
                          : error.kind == ERROR_BUSY ? ENDING_SHUT_OUT
                                                     : ENDING_FAILED;
    tally("Passes", arena_format(&world.arena, "%s, %s", is_dry ? "dry" : "live", ENDINGS[ending]),
          1);
    if (story_is_traced())
        for (Query *row = db_query(program->db, DECISIONS_OF_RUN, BIND_INTEGER(":run_id", run_id));
             query_next(row);)
            trace("    decision %s", row_text(row, "line"));
    if (!ok)
        trace("    %s: %s", ENDINGS[ending], has_crashed ? "the rest is lost" : error.message);
    rules_end_pass(run_id, ending);
    if (settings.audits == AUDIT_EACH_PASS)
        audit_last_pass(program->db, run_id, flags_to_replay());
    else if (settings.audits == AUDIT_AT_END && has_crashed)
        audit_chain(program->db);
}

void program_run_rival(bool may_stay) {
    program = other_program();
    program_run_pass(false);
    if (!may_stay || world.leader != program)
        program = other_program();
}

/* The record --------------------------------------------------------------------------------- */

void program_explain(void) {
    for (Query *row = db_query(program->db, VERDICTS); query_next(row);)
        trace("    verdict on %s", row_text(row, "line"));
}

void program_finish(void) {
    for (Program *each = programs; each < programs + COUNT_OF(programs); each++) {
        Db *db = each->db;
        if (!db_integer(db, "SELECT count(*) FROM pass_log"))
            continue;
        for (Query *row = db_query(db, COUNTS); query_next(row);)
            tally(row_text(row, "heading"), row_text(row, "name"), row_integer(row, "total"));
        if (settings.audits != AUDIT_NEVER)
            audit_whole_record(db, flags_to_replay());
    }
}

/* Setting up --------------------------------------------------------------------------------- */

static sqlite3 *newest_handle;

static int note_handle(sqlite3 *handle, char **message, const void *routines) {
    newest_handle = handle;
    return SQLITE_OK;
}

static void copy_pages(sqlite3 *to, sqlite3 *from) {
    sqlite3_backup *backup = memory_require(sqlite3_backup_init(to, "main", from, "main"));
    sqlite3_backup_step(backup, -1);
    REQUIRE(sqlite3_backup_finish(backup) == SQLITE_OK, "the simulation", "%s", sqlite3_errmsg(to));
}

/* A temporary database has no file while it fits in the cache, so a fork gets its own copy. */
static Db *open_in_memory(Db *original) {
    Error error;
    Db *db = db_open_copy(original, &error);
    REQUIRE_OK("the simulation", db, error);
    db_script(db, "PRAGMA cache_spill = OFF; PRAGMA cache_size = -1000000;"
                  "PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY;"
                  "PRAGMA foreign_keys = ON");
    REQUIRE_OK("the simulation", original || format_upgrade(db, 0, &error), error);
    return db;
}

/* Emptying the database has expired its statements. A step compiles each again. */
static void compile_statements(Program *each) {
    for (sqlite3_stmt *statement = NULL;
         (statement = sqlite3_next_stmt(each->handle, statement));) {
        db_begin_write(each->db);
        sqlite3_step(statement);
        db_rollback(each->db);
    }
}

void program_setup(void) {
    /* For speed alone. */
    heap_install();
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    Db *empty = open_in_memory(NULL);
    sqlite3_auto_extension((void (*)(void))note_handle);
    for (program = programs; program < programs + COUNT_OF(programs); program++) {
        program->db = open_in_memory(empty);
        program->handle = newest_handle;
        Db *spare = open_in_memory(empty);
        sqlite3 *blank = newest_handle;
        story_start(0, false);
        world_create();
        program_start(AUDIT_NEVER);
        for (int passes = 0; passes < 3; passes++) {
            world_wait(MINUTE);
            program_run_pass(false);
        }
        world_forget();
        copy_pages(program->handle, blank);
        compile_statements(program);
        sqlite3_commit_hook(program->handle, on_commit, NULL);
        db_close(spare);
    }
    db_close(empty);
    program = programs;
}
