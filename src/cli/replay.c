#include "replay/replay.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/stored_flags.h"
#include "store/coverage.h"

static const char JUDGED_ALONE[] =
    "Each run is judged alone, on the state that was really there: what it would have changed "
    "reaches no later run.";

static bool choose_runs(const Flags *flags, Db *db, ReplayOptions *options, Error *error) {
    const Coverage coverage = coverage_read(db);
    if (flags->run_id >= 0) {
        options->first_run = options->last_run = flags->run_id;
        if (!coverage_check_run(db, flags->run_id, error))
            return false;
        return coverage_pass_up_to(db, flags->run_id) == flags->run_id ||
               error_input(error,
                           "run %" PRId64 " made no plan, since it did not read the whole cluster",
                           flags->run_id);
    }
    options->first_run =
        MAX(coverage.first_run, flags->since ? coverage_pass_at(db, flags->since - 1) + 1 : 0);
    options->last_run = flags->until ? coverage_pass_at(db, flags->until) : coverage.last_run;
    if (coverage.last_run && options->first_run <= options->last_run)
        return true;
    Arena scratch = {0};
    error_set(error, ERROR_INPUT, "there is no pass to replay%s: %s",
              flags->since || flags->until ? " in that period" : "",
              coverage_describe(&scratch, coverage));
    arena_free(&scratch);
    return false;
}

/* The decisions of one run that differ, as the two columns of a table. */
typedef struct {
    int64_t first_run, last_run;
    const char *started_at;
    json_t *recorded, *replayed;
} Block;

static Block read_block(const json_t *differences, size_t *index) {
    const json_t *row = json_array_get(differences, *index);
    int64_t run_id = json_integer_at(row, "run_id");
    Block block = {run_id, run_id, json_text_at(row, "started_at"), json_array(), json_array()};
    for (; json_integer_at(row, "run_id") == run_id; row = json_array_get(differences, ++*index)) {
        const char *node = json_text_at(row, "node");
        json_array_append_new(
            text_equal(json_text_at(row, "side"), "recorded") ? block.recorded : block.replayed,
            json_sprintf("%s %s%s%s %+" PRId64 " (%s)", json_text_at(row, "kind"),
                         text_or(node, ""), node ? " of " : "", json_text_at(row, "node_group"),
                         json_integer_at(row, "delta"), json_text_at(row, "reason")));
    }
    return block;
}

static void add_lines(json_t *lines, Block block) {
    size_t height = MAX(json_array_size(block.recorded), json_array_size(block.replayed));
    for (size_t i = 0; i < height; i++) {
        json_t *runs = i ? json_string("")
                       : block.first_run == block.last_run
                           ? json_sprintf("%" PRId64, block.first_run)
                           : json_sprintf("%" PRId64 "-%" PRId64, block.first_run, block.last_run);
        json_array_append_new(lines, json_pack("{so ss sO? sO?}", "runs", runs, "started_at",
                                               i ? "" : block.started_at, "recorded",
                                               json_array_get(block.recorded, i), "replayed",
                                               json_array_get(block.replayed, i)));
    }
}

/* Runs that follow each other and differ in the same way share their lines. */
static void print_side_by_side(const json_t *differences) {
    json_t *lines = json_array();
    Block shown = {0};
    for (size_t index = 0; index < json_array_size(differences);) {
        Block next = read_block(differences, &index);
        if (next.first_run == shown.last_run + 1 && json_equal(next.recorded, shown.recorded) &&
            json_equal(next.replayed, shown.replayed)) {
            next.first_run = shown.first_run;
            next.started_at = shown.started_at;
        } else {
            add_lines(lines, shown);
        }
        json_decref(shown.recorded);
        json_decref(shown.replayed);
        shown = next;
    }
    add_lines(lines, shown);
    json_decref(shown.recorded);
    json_decref(shown.replayed);
    output_table(lines, "runs started_at recorded replayed");
    json_decref(lines);
}

static void print_result(Flags *flags, const ReplayOptions *options, const Replayed *result) {
    if (flags->output == OUTPUT_JSON) {
        output_object_as_data(
            OUTPUT_JSON,
            json_pack("{sI sI sI sI sI sI sO sO ss}", "first_run", (json_int_t)options->first_run,
                      "last_run", (json_int_t)options->last_run, "passes",
                      (json_int_t)result->passes, "decisions", (json_int_t)result->decisions,
                      "differing_passes", (json_int_t)result->differing_passes, "reworded",
                      (json_int_t)result->reworded, "changed_flags", flags->given, "differences",
                      result->differences, "note", JUDGED_ALONE));
        return;
    }
    if (output_as_data(flags->output, result->differences, result->columns))
        return;
    output_line("Replayed %" PRId64 " pass%s, with %" PRId64 " recorded decision%s%s",
                result->passes, result->passes == 1 ? "" : "es", result->decisions,
                text_plural(result->decisions),
                result->differing_passes ? ". Those that differ:" : ": all are the same.");
    if (result->differing_passes)
        print_side_by_side(result->differences);
    if (result->differing_passes || json_object_size(flags->given))
        output_line("%s", JUDGED_ALONE);
}

static bool replay(Flags *flags, Db *copy, Error *error) {
    StoredFlags chooser = {flags->given};
    ReplayOptions options = {.seed = flags->pass.seed,
                             .prices = flags->pass.prices,
                             .changes_flags = json_object_size(flags->given) > 0,
                             .flags = {stored_flags_choose, &chooser}};
    Replayed result = {0};
    bool ok = choose_runs(flags, copy, &options, error) && db_check(copy, error) &&
              replay_run(copy, &options, &result, error);
    if (ok)
        print_result(flags, &options, &result);
    json_decref(result.differences);
    flags_free(&chooser.tried);
    return ok && (!result.differing_passes ||
                  error_failed(error, "decisions differ in %" PRId64 " of %" PRId64 " passes",
                               result.differing_passes, result.passes));
}

bool command_replay(Flags *flags, Error *error) {
    if (flags->run_id >= 0 && (flags->since || flags->until))
        return error_input(error, "--run excludes --since and --until");
    if (json_true_at(flags->given, "node-autoprovisioning-enabled") ||
        json_at(flags->given, "namespace"))
        log_warning("the record has only the catalogue and the ConfigMaps that each pass read");
    Store store = {.lock = -1};
    const char *path = commands_database_path(flags, error);
    bool ok = path && store_open_copy(&store, path, error) && replay(flags, store.db, error);
    return commands_close(&store, error) && ok;
}
