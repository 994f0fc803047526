/* A dry run with other flags must change nothing that a live pass relies on.
 *
 * The world stands still. A fork runs a live pass and says what it concluded; then comes the dry
 * run; then a second fork runs the same live pass, and must conclude the same. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"
#include "store/coverage.h"

static const char CONCLUSIONS[] =
    "SELECT format('decision %s %s %s %d %s', kind, node_group, node, delta, reason) AS line"
    "    FROM decisions WHERE run_id = (SELECT max(run_id) FROM run_log) AND uid IS NOT NULL "
    "UNION ALL SELECT format('outcome %s %s %s %s', kind, node_group, node, outcome)"
    "    FROM decisions WHERE uid IS NOT NULL "
    "UNION ALL SELECT format('node %s %s %s %s', node, verdict, reason, detail)"
    "    FROM node_verdicts WHERE last_run IS NULL "
    "UNION ALL SELECT format('pod %s %s %s %s', pod, verdict, reason, node_group)"
    "    FROM pod_verdicts WHERE last_run IS NULL "
    "UNION ALL SELECT format('template %s %s %s %s %s', node_group, field, value, source, status)"
    "    FROM template_sources WHERE last_run IS NULL "
    "UNION ALL SELECT format('backoff %s %s from %d for %d', node_group, reason, failed_unix, "
    "seconds)"
    "    FROM backoffs "
    "UNION ALL SELECT format('health %s %d %d %d', node_group, upcoming, unregistered, unfilled)"
    "    FROM group_health "
    "UNION ALL SELECT format('history from %d', min(started_at))"
    "    FROM run_log WHERE run_id > :pruned "
    "ORDER BY 1";

static _Noreturn void tell_conclusions(int descriptor) {
    story_silence();
    const Ending ending = program_run_pass(PASS_LIVE);
    FILE *out = memory_require(fdopen(descriptor, "w"));
    const int64_t pruned = coverage_read(program->db).pruned_through;
    /* Without a plan of its own, the record still shows the dry run's. */
    if (ending == ENDING_OK)
        for (Query *row = db_query(program->db, CONCLUSIONS, BIND_INTEGER(":pruned", pruned));
             query_next(row);)
            fprintf(out, "%s\n", row_text(row, "line"));
    fprintf(out, "ending %d\n", ending);
    fclose(out);
    Error error;
    REQUIRE_OK("the simulation", db_check(program->db, &error), error);
    _exit(0);
}

static Texts rehearse_live_pass(void) {
    int ends[2], status;
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    REQUIRE(child >= 0, "the simulation", "could not fork");
    if (child == 0)
        tell_conclusions(ends[1]);
    close(ends[1]);
    Buffer text = {0};
    char chunk[4096];
    for (ssize_t length; (length = read(ends[0], chunk, sizeof chunk)) > 0;)
        buffer_append(&text, chunk, (size_t)length);
    close(ends[0]);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0, "the simulation",
            "the rehearsal of a live pass failed");
    const Texts lines = text_split(&world.arena, buffer_text(&text), '\n');
    buffer_free(&text);
    return lines;
}

static const char *first_missing(Texts lines, Texts from) {
    FOR_EACH (const char *, line, lines)
        if (!texts_contain(from, *line))
            return *line;
    return NULL;
}

/* From a cache that lags, one more read may rightly learn more. */
static bool every_read_is_current(void) {
    for (Shelf *const *shelf = SHELVES; *shelf; shelf++)
        if (world.now < (*shelf)->lags_until || world.now < (*shelf)->is_down_until)
            return false;
    return true;
}

void rules_try_experiment(void) {
    if (!every_read_is_current() || !db_integer(program->db, "SELECT 1 FROM run_log JOIN pass_log "
                                                             "USING (run_id) WHERE mode = 'live'"))
        return;
    const bool was_stormy = world.is_stormy;
    world.is_stormy = false;
    world.is_still = true;
    /* To have been seen by an earlier pass may count, whatever its flags. */
    program_run_pass(PASS_DRY);
    const Texts before = rehearse_live_pass();
    program_run_pass(PASS_EXPERIMENT);
    const Texts after = rehearse_live_pass();
    const char *lost = first_missing(before, after), *gained = first_missing(after, before);
    REQUIRE(!lost && !gained, "dry-memory",
            "after a dry run with other flags, a live pass lacks \"%s\" and has \"%s\"",
            text_or(lost, ""), text_or(gained, ""));
    tally("Checks", "live passes compared across a dry run", 1);
    world.is_still = false;
    world.is_stormy = was_stormy;
}
