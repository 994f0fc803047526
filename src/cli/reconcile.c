#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/summary.h"
#include "model/reasons.h"
#include "sql.h"
#include "store/prune.h"

static void print_heading(Db *db, const json_t *run) {
    for (Query *row = db_query(db, SQL_COUNT_CLUSTER); query_next(row);) {
        int64_t groups = row_integer(row, "node_groups"), nodes = row_integer(row, "nodes"),
                pods = row_integer(row, "pending_pods");
        output_line("Run %" PRId64 " (%s): %" PRId64 " node group%s, %" PRId64 " node%s, %" PRId64
                    " pending pod%s",
                    json_integer_at(run, "run_id"), json_text_at(run, "mode"), groups,
                    text_plural(groups), nodes, text_plural(nodes), pods, text_plural(pods));
    }
}

static void print_decision(const json_t *run, const json_t *row) {
    Arena scratch = {0};
    int64_t before = json_integer_at(row, "target_before");
    const char *outcome = json_text_at(row, "outcome"), *group = json_text_at(row, "node_group");
    const char *change = json_text_at(row, "node")
                             ? arena_format(&scratch, "%s of %s", json_text_at(row, "node"), group)
                         : !json_integer_at(row, "delta")
                             ? group
                             : arena_format(&scratch, "%s from %" PRId64 " to %" PRId64, group,
                                            before, before + json_integer_at(row, "delta"));
    bool was_earlier = json_integer_at(row, "run_id") != json_integer_at(run, "run_id");
    const char *origin = was_earlier ? arena_format(&scratch, " (decided in run %" PRId64 ")",
                                                    json_integer_at(row, "run_id"))
                                     : "";
    output_line("%s %s: %s%s", json_text_at(row, "kind"), change, outcome, origin);
    output_line("  %s", json_text_at(row, "detail"));
    if (json_text_at(row, "outcome_detail") &&
        !text_equal(json_text_at(row, "outcome_reason"), REASON_ACCEPTED))
        output_line("  %s", json_text_at(row, "outcome_detail"));
    arena_free(&scratch);
}

static void print_decisions(const json_t *run, const json_t *decisions) {
    if (!json_array_size(decisions))
        output_line("Nothing to change.");
    for (size_t i = 0; i < json_array_size(decisions); i++)
        print_decision(run, json_array_get(decisions, i));
}

static void print_unneeded_nodes(const json_t *rows) {
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        int64_t nodes = json_integer_at(row, "nodes");
        if (text_equal(json_text_at(row, "verdict"), "unneeded"))
            output_line("unneeded: %" PRId64 " node%s, %s%s: %s", nodes, text_plural(nodes),
                        nodes == 1 ? "" : "such as ", json_text_at(row, "example"),
                        json_text_at(row, "detail"));
    }
}

static void print_pass(Db *db, int64_t run_id, OutputFormat format) {
    Query *query = db_query(db, SQL_DECISIONS_OF_PASS, BIND_INTEGER(":run_id", run_id));
    json_t *pass = json_pack("{so}", "decisions", query_all_rows(query));
    json_object_set_new(pass, "run", summary_of_run(db, run_id));
    json_object_set_new(pass, "pods", summary_of_pods(db));
    json_object_set_new(pass, "nodes", db_rows(db, SQL_SUMMARIZE_NODES));
    if (format == OUTPUT_JSON) {
        output_json(pass);
    } else if (format == OUTPUT_CSV) {
        output_csv(json_at(pass, "decisions"), query_columns(query));
    } else {
        print_heading(db, json_at(pass, "run"));
        print_decisions(json_at(pass, "run"), json_at(pass, "decisions"));
        summary_print_pods(json_at(pass, "pods"));
        print_unneeded_nodes(json_at(pass, "nodes"));
    }
    json_decref(pass);
}

/* The pass has done its work, so trouble here does not fail it. */
static void prune_if_due(Db *db, int64_t retain_seconds) {
    Error error;
    if (prune_is_due(db, retain_seconds) &&
        !prune_run(db, (PruneOptions){retain_seconds, "--retain"}, &(Pruned){0}, &error))
        log_warning("could not prune: %s", error.message);
}

static bool run_pass(Flags *flags, Source *source, Store *store, Error *error) {
    json_put(flags->config, "provider", source->provider->settings);
    json_put_flag(flags->config, "clock_is_given", flags->pass.now);
    int64_t run_id;
    bool ok = pass_run(store, source, json_canonical(&flags->arena, flags->config), &run_id, error);
    if (run_id && !flags->quiet)
        print_pass(store->db, run_id, flags->output);
    if (run_id)
        prune_if_due(store->db, flags->retain_seconds);
    return ok && db_check(store->db, error);
}

bool command_reconcile(Flags *flags, Error *error) {
    PassOptions *options = &flags->pass;
    if (options->now && !options->snapshots.count)
        return error_input(error, "--now goes with --from: a live pass uses the real time");
    if (options->policy.balancing_labels.count && options->policy.balancing_ignored_labels.count)
        return error_input(error,
                           "--balancing-label and --balancing-ignore-label exclude each other");
    options->is_dry |= options->snapshots.count > 0;

    Source source;
    Store store = {.lock = -1};
    bool is_open =
        source_open(&source, options, error) && commands_open_for_pass(flags, &store, error);
    bool ok = is_open && run_pass(flags, &source, &store, error);
    telemetry_publish(&options->telemetry, (PassEnd){is_open ? store.db : NULL,
                                                     commands_database_path(flags, &(Error){0}),
                                                     source.client, ok ? NULL : error});
    store_close(&store);
    source_close(&source);
    return ok;
}
