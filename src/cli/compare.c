/* Prints the view `comparisons` for a period, after a summary. All judging is the view's. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "sql.h"
#include "store/coverage.h"

enum {
    MOST_LISTED = 20
};

typedef enum {
    AGREES,
    DIFFERS,
    UNJUDGED,
    AGREEMENT_COUNT
} Agreement;

/* In the order of the summary. */
static const struct {
    const char *name;
    Agreement agreement;
} CLASSES[] = {
    {"same", AGREES},         {"only-plimsoll", DIFFERS}, {"only-peer", DIFFERS},
    {"other-group", DIFFERS}, {"other-count", DIFFERS},   {"other-node", DIFFERS},
    {"other-time", DIFFERS},  {"unclear", UNJUDGED},      {"not-peer", UNJUDGED},
};

typedef struct {
    int64_t passes, first_time, last_time, longest_wait, configurations;
    json_t *rows, *tally;
    Texts columns;
    int64_t totals[AGREEMENT_COUNT];
    int64_t
        unattributed_changes; /* that would be judged, if the peer were known to have made them */
    bool has_seen_peer;
} Comparison;

static size_t rank_of(const json_t *row) {
    size_t rank = 0;
    while (rank + 1 < COUNT_OF(CLASSES) &&
           !text_equal(CLASSES[rank].name, json_text_at(row, "class")))
        rank++;
    return rank;
}

static bool has_unknown_writer(const json_t *row) {
    return text_equal(json_text_at(row, "writer"), "unknown");
}

static void add_to(json_t *line, const char *key, int64_t amount) {
    json_object_set_new(line, key, json_integer(json_integer_at(line, key) + amount));
}

static void count_row(json_t *lines, const json_t *row) {
    Arena scratch = {0};
    const char *kind = json_text_at(row, "kind"), *reason = json_text_at(row, "reason"),
               *writer = json_text_at(row, "writer");
    const char *key = arena_format(&scratch, "%s %s %s", kind, reason, text_or(writer, ""));
    if (!json_at(lines, key))
        json_object_set_new(lines, key,
                            json_pack("{ss ss ss ss?}", "class", json_text_at(row, "class"), "kind",
                                      kind, "reason", reason, "writer", writer));
    add_to(json_at(lines, key), "count", 1);
    add_to(json_at(lines, key), "seen_delta", json_integer_at(row, "seen_delta"));
    add_to(json_at(lines, key), "planned_delta", json_integer_at(row, "planned_delta"));
    arena_free(&scratch);
}

static void summarize(Comparison *comparison) {
    comparison->tally = json_array();
    for (size_t rank = 0, i; rank < COUNT_OF(CLASSES); rank++) {
        json_t *lines = json_object(), *row;
        Agreement agreement = CLASSES[rank].agreement;
        json_array_foreach (comparison->rows, i, row) {
            if (rank_of(row) != rank)
                continue;
            count_row(lines, row);
            comparison->totals[has_unknown_writer(row) ? UNJUDGED : agreement]++;
            comparison->unattributed_changes += has_unknown_writer(row);
            comparison->has_seen_peer |= text_equal(json_text_at(row, "writer"), "peer");
        }
        for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at))
            json_array_append(comparison->tally, json_object_iter_value(at));
        json_decref(lines);
    }
}

static bool read_comparison(Flags *flags, Db *db, Comparison *comparison, Error *error) {
    const Coverage coverage = coverage_read(db);
    const Binding *first = BIND_INTEGER(
        ":first_run",
        MAX(coverage.first_run, flags->since ? coverage_pass_at(db, flags->since - 1) + 1 : 0));
    const Binding *last = BIND_INTEGER(
        ":last_run", flags->until ? coverage_pass_at(db, flags->until) : coverage.last_run);
    for (Query *row = db_query(db, SQL_COMPARED_PASSES, first, last); query_next(row);)
        *comparison = (Comparison){row_integer(row, "passes"), row_integer(row, "first_unix"),
                                   row_integer(row, "last_unix"), row_integer(row, "longest_wait"),
                                   row_integer(row, "configurations")};
    if (!comparison->passes)
        return error_input(error, "there is no dry run to compare%s: %s",
                           flags->since || flags->until ? " in that period" : "",
                           coverage_describe(&flags->arena, coverage));
    Query *query = db_query(db, SQL_COMPARED_CHANGES, first, last);
    comparison->rows = query_all_rows(query);
    comparison->columns = query_columns(query);
    summarize(comparison);
    return db_check(db, error);
}

static void print_json(Arena *arena, const Comparison *comparison) {
    size_t i;
    json_t *row;
    json_array_foreach (comparison->rows, i, row)
        if (json_text_at(row, "expander_steps"))
            json_object_set_new(row, "expander_steps",
                                json_loads(json_text_at(row, "expander_steps"), 0, NULL));
    const int64_t *totals = comparison->totals;
    output_object_as_data(
        OUTPUT_JSON, json_pack("{ss ss sI sI sI sI sI sI sO sO}", "first_at",
                               clock_format_time(arena, comparison->first_time), "last_at",
                               clock_format_time(arena, comparison->last_time), "passes",
                               (json_int_t)comparison->passes, "longest_wait_seconds",
                               (json_int_t)comparison->longest_wait, "configurations",
                               (json_int_t)comparison->configurations, "same",
                               (json_int_t)totals[AGREES], "different", (json_int_t)totals[DIFFERS],
                               "not_judged", (json_int_t)totals[UNJUDGED], "summary",
                               comparison->tally, "comparisons", comparison->rows));
}

static void print_summary(Arena *arena, const Comparison *comparison) {
    const int64_t *totals = comparison->totals;
    output_line("%" PRId64 " dry run%s from %s to %s; the longest wait for one was %s.",
                comparison->passes, text_plural(comparison->passes),
                clock_format_time(arena, comparison->first_time),
                clock_format_time(arena, comparison->last_time),
                clock_format_duration(arena, comparison->longest_wait));
    if (comparison->configurations > 1)
        output_line("They had %" PRId64 " sets of flags; --since and --until can single one out.",
                    comparison->configurations);
    if (!json_array_size(comparison->rows)) {
        output_line("Nobody scaled a group and Plimsoll planned nothing, so there is nothing to "
                    "judge by yet.");
        return;
    }
    output_line("Plimsoll and the peer: %" PRId64 " the same, %" PRId64 " different, %" PRId64
                " not judged.",
                totals[AGREES], totals[DIFFERS], totals[UNJUDGED]);
    if (comparison->unattributed_changes)
        output_line("Of the last, %" PRId64 " had no known writer. The peer's Events would tell: "
                    "check --namespace, and that they may be listed or are in the snapshots.",
                    comparison->unattributed_changes);
    else if (!comparison->has_seen_peer)
        output_line("The peer was not seen to change anything. Check that it runs.");
    putchar('\n');
    output_table(comparison->tally, "class kind reason writer count seen_delta planned_delta");
}

/* A row whose writer is unknown is listed with its class, and says so in its sentence. */
static void print_latest(const json_t *rows, Agreement agreement, const char *title) {
    size_t total = 0, passed = 0, i;
    const json_t *row;
    json_array_foreach (rows, i, row)
        total += CLASSES[rank_of(row)].agreement == agreement;
    if (!total)
        return;
    putchar('\n');
    if (total > MOST_LISTED)
        output_line("%s, the last %d of %zu (--output=csv has all):", title, MOST_LISTED, total);
    else
        output_line("%s:", title);
    json_array_foreach (rows, i, row) {
        if (CLASSES[rank_of(row)].agreement != agreement || total - passed++ > MOST_LISTED)
            continue;
        output_line("%s  run %" PRId64 "  %s [%s]", json_text_at(row, "seen_at"),
                    json_integer_at(row, "first_run"), json_text_at(row, "class"),
                    json_text_at(row, "reason"));
        output_line("  %s", json_text_at(row, "detail"));
    }
}

static void print_comparison(Flags *flags, const Comparison *comparison) {
    if (flags->output == OUTPUT_JSON) {
        print_json(&flags->arena, comparison);
    } else if (!output_as_data(flags->output, comparison->rows, comparison->columns)) {
        print_summary(&flags->arena, comparison);
        print_latest(comparison->rows, DIFFERS, "Differences");
        print_latest(comparison->rows, UNJUDGED, "Not judged");
    }
}

bool command_compare(Flags *flags, Error *error) {
    if (flags->since && flags->until && flags->since > flags->until)
        return error_input(error, "--since is later than --until");
    Store store;
    Comparison comparison = {0};
    bool ok = commands_open_for_reading(flags, &store, error) &&
              read_comparison(flags, store.db, &comparison, error);
    if (ok)
        print_comparison(flags, &comparison);
    json_decref(comparison.rows);
    json_decref(comparison.tally);
    return commands_close(&store, error) && ok;
}
