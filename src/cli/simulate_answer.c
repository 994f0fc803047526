#include "cli/simulate_answer.h"

#include <inttypes.h>
#include <math.h>

#include "base/human_time.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    const Scenario *scenarios;
    size_t count;
    json_t *simulated;
    json_t *recorded, *unchanged; /* NULL for a snapshot */
    const char *measure;          /* the figure that stands for money; see costs_compare */
    json_t *caveats;              /* owned */
} Answer;

static double figure(const json_t *figures, const char *name) {
    return json_number_value(json_at(figures, name));
}

/* As a share of the second's. NAN if that has none. */
static double difference(const Answer *answer, const json_t *figures, const json_t *base) {
    const double before = figure(base, answer->measure);
    return before > 0 ? figure(figures, answer->measure) / before - 1 : NAN;
}

static bool is_in_sweep(const Answer *answer, const Scenario *scenario) {
    return scenario->swept || scenario == answer->scenarios;
}

static bool is_unbeaten(const Answer *answer, const json_t *figures) {
    for (const Scenario *other = answer->scenarios; other < answer->scenarios + answer->count;
         other++) {
        const int money = COMPARE(figure(other->result.simulated, answer->measure),
                                  figure(figures, answer->measure)),
                  waiting = COMPARE(figure(other->result.simulated, "wait_seconds_total"),
                                    figure(figures, "wait_seconds_total"));
        if (is_in_sweep(answer, other) && money <= 0 && waiting <= 0 && (money || waiting))
            return false;
    }
    return true;
}

/* The scenario as given comes first, with no flags. It is empty if nothing is swept. */
static json_t *list_sweep(const Answer *answer) {
    json_t *rows = json_array();
    if (answer->count < 2 || !answer->scenarios[1].swept)
        return rows;
    for (const Scenario *each = answer->scenarios; each < answer->scenarios + answer->count;
         each++) {
        if (!is_in_sweep(answer, each))
            continue;
        json_t *row =
            json_pack("{so sb}", "flags", each->swept ? json_incref(each->swept) : json_object(),
                      "unbeaten", is_unbeaten(answer, each->result.simulated));
        json_object_update(row, each->result.simulated);
        json_array_append_new(rows, row);
    }
    return rows;
}

static const char *describe_flags(Arena *arena, json_t *flags) {
    Texts words = {0};
    const char *name;
    const json_t *value;
    json_object_foreach (flags, name, value)
        LIST_PUSH(arena, words, arena_format(arena, "--%s=%s", name, json_string_value(value)));
    return texts_join(arena, words, " ");
}

static const char *format_figure(Arena *arena, const json_t *figures, const char *name) {
    const json_t *value = json_at(figures, name);
    return json_is_real(value) ? arena_format(arena, "%.2f", json_real_value(value))
           : json_is_integer(value)
               ? arena_format(arena, "%" PRId64, json_integer_at(figures, name))
               : "unpriced";
}

static void print_figures(const Answer *answer) {
    static const char *const ROWS[][2] = {
        {"cost", "cost"},
        {"boot_cost", "  while nodes boot"},
        {"final_hourly_cost", "cost of an hour at the end"},
        {"node_hours", "node-hours"},
        {"unpriced_node_hours", "  without a price"},
        {"nodes_launched", "nodes launched"},
        {"evictions", "evictions"},
        {"most_evictions_of_a_pod", "  most of one pod"},
        {"wait_seconds_total", "seconds that pods waited"},
        {"wait_seconds_p95", "  95th percentile"},
        {"pods_waiting_at_end", "pods waiting at the end"},
    };
    json_t *rows = json_array();
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        json_array_append_new(
            rows,
            json_pack("{ss ss ss ss}", "figure", ROWS[i][1], "recorded",
                      format_figure(answer->arena, answer->recorded, ROWS[i][0]), "unchanged",
                      format_figure(answer->arena, answer->unchanged, ROWS[i][0]), "simulated",
                      format_figure(answer->arena, answer->simulated, ROWS[i][0])));
    output_table(rows, !answer->recorded ? "figure simulated"
                       : answer->unchanged == answer->simulated
                           ? "figure recorded simulated"
                           : "figure recorded unchanged simulated");
    json_decref(rows);
}

static void print_sweep(const Answer *answer, const json_t *sweep) {
    static const char *const COLUMNS[][2] = {{"cost", "cost"},
                                             {"node_hours", "node-hours"},
                                             {"wait_seconds_total", "waited"},
                                             {"wait_seconds_p95", "p95"},
                                             {"evictions", "evictions"}};
    Arena *arena = answer->arena;
    json_t *rows = json_array(), *figures;
    size_t i;
    json_array_foreach (sweep, i, figures) {
        const double change = difference(answer, figures, answer->simulated);
        json_t *row = json_pack(
            "{ss so ss}", "best", json_true_at(figures, "unbeaten") ? "*" : "", "flags",
            json_text(text_or(describe_flags(arena, json_at(figures, "flags")), "(as above)")),
            "change", i && !isnan(change) ? arena_format(arena, "%+.1f%%", 100 * change) : "");
        for (size_t column = 0; column < COUNT_OF(COLUMNS); column++)
            json_put_text(row, COLUMNS[column][1],
                          format_figure(arena, figures, COLUMNS[column][0]));
        json_array_append_new(rows, row);
    }
    putchar('\n');
    output_table(rows, "best cost change node-hours waited p95 evictions flags");
    output_line("* No other row costs less without more waiting, or waits less without more cost. "
                "Waits are in seconds.");
    json_decref(rows);
}

static const char *describe_error(const Answer *answer, const char *name) {
    const double recorded = figure(answer->recorded, name),
                 error = figure(answer->unchanged, name) / recorded - 1;
    return fabs(error) < 0.001 ? "within 0.1% of"
                               : arena_format(answer->arena, "%.1f%% %s", fabs(100 * error),
                                              error < 0 ? "below" : "above");
}

static void print_comparison(const Answer *answer) {
    const bool is_priced = text_equal(answer->measure, "cost");
    if (is_priced && figure(answer->recorded, "cost") > 0)
        output_line(
            "With nothing changed, the simulation is %s the recorded cost, and %s the node-hours.",
            describe_error(answer, "cost"), describe_error(answer, "node_hours"));
    else if (figure(answer->recorded, "node_hours") > 0)
        output_line("With nothing changed, the simulation is %s the recorded node-hours.",
                    describe_error(answer, "node_hours"));
    const double change = difference(answer, answer->simulated, answer->unchanged);
    if (isnan(change) || answer->unchanged == answer->simulated)
        return;
    output_line("Against that, the change %s %.2f%s, or %.1f%%.", change > 0 ? "adds" : "saves",
                fabs(change) * figure(answer->unchanged, answer->measure),
                is_priced ? "" : " node-hours", fabs(100 * change));
    const int64_t waited = json_integer_at(answer->simulated, "wait_seconds_total") -
                           json_integer_at(answer->unchanged, "wait_seconds_total");
    if (waited)
        output_line("Pods wait %s %s in all, and %" PRId64 " still wait at the end.",
                    human_duration_format(answer->arena, llabs(waited)),
                    waited > 0 ? "more" : "less",
                    json_integer_at(answer->simulated, "pods_waiting_at_end"));
}

static void print_for_people(const Answer *answer, const json_t *sweep, const char *out) {
    const SimulatedPeriod period = answer->scenarios->options.period;
    output_line("From %s to %s (%s):", clock_format_time(answer->arena, period.counted_from),
                clock_format_time(answer->arena, period.end),
                human_duration_format(answer->arena, period.end - period.counted_from));
    print_figures(answer);
    if (json_array_size(sweep))
        print_sweep(answer, sweep);
    putchar('\n');
    if (answer->recorded)
        print_comparison(answer);
    output_line("What the simulation could not model:");
    size_t i;
    const json_t *caveat;
    json_array_foreach (answer->caveats, i, caveat)
        output_line("  %s", json_string_value(caveat));
    if (out)
        output_line("The simulated record is in %s.", out);
}

static void add_row(json_t *rows, const char *name, json_t *figures) {
    json_t *row = json_pack("{so}", "run", json_text(name));
    json_object_update(row, figures);
    json_array_append_new(rows, row);
}

static void print_csv(const Answer *answer, const json_t *sweep) {
    json_t *rows = json_array();
    if (answer->recorded) {
        add_row(rows, "recorded", answer->recorded);
        add_row(rows, "unchanged", answer->unchanged);
    }
    add_row(rows, "simulated",
            json_array_size(sweep) ? json_array_get(sweep, 0) : answer->simulated);
    for (size_t i = 1; i < json_array_size(sweep);
         i++) /* A spreadsheet would take dashes for a formula. */
        add_row(rows, describe_flags(answer->arena, json_at(json_array_get(sweep, i), "flags")) + 2,
                json_array_get(sweep, i));
    Texts columns = {0};
    LIST_PUSH(answer->arena, columns, "run");
    for (void *at = json_object_iter(answer->simulated); at;
         at = json_object_iter_next(answer->simulated, at))
        LIST_PUSH(answer->arena, columns, json_object_iter_key(at));
    if (json_array_size(sweep))
        LIST_PUSH(answer->arena, columns, "unbeaten");
    output_csv(rows, columns);
    json_decref(rows);
}

static void print_json(const Answer *answer, json_t *sweep) {
    const SimulatedPeriod period = answer->scenarios->options.period;
    const double error =
        answer->recorded ? difference(answer, answer->unchanged, answer->recorded) : NAN;
    json_t *whole =
        json_pack("{sO sO? sO? so ss ss sO}", "simulated", answer->simulated, "recorded",
                  answer->recorded, "unchanged", answer->unchanged, "reproduction_error",
                  isnan(error) ? json_null() : json_real(round(error * 1e6) / 1e6), "since",
                  clock_format_time(answer->arena, period.counted_from), "until",
                  clock_format_time(answer->arena, period.end), "not_modelled", answer->caveats);
    json_put(whole, "sweep", sweep);
    output_json(whole);
    json_decref(whole);
}

/* Not if a run could seem cheaper by moving to nodes that have no price. */
static bool costs_compare(const Answer *answer) {
    double least = INFINITY, most = 0;
    for (const Scenario *each = answer->scenarios; each < answer->scenarios + answer->count;
         each++) {
        if (json_is_null(json_at(each->result.simulated, "cost")))
            return false;
        least = MIN(least, figure(each->result.simulated, "unpriced_node_hours"));
        most = MAX(most, figure(each->result.simulated, "unpriced_node_hours"));
    }
    return most - least <= 0.01 * figure(answer->simulated, "node_hours");
}

static json_t *merge_caveats(const Answer *answer) {
    json_t *caveats = json_array(), *seen = json_object(), *caveat;
    if (!text_equal(answer->measure, "cost") && answer->count > 1)
        json_array_append_new(
            caveats,
            json_string("Some nodes have no price, so the runs are compared by their node-hours."));
    for (size_t i = 0, j; i < answer->count; i++) {
        json_array_foreach (answer->scenarios[i].result.caveats, j, caveat) {
            if (!json_at(seen, json_string_value(caveat)))
                json_array_append(caveats, caveat);
            json_put_flag(seen, json_string_value(caveat), true);
        }
    }
    json_decref(seen);
    return caveats;
}

void simulate_answer_print(Flags *flags, const Scenario *scenarios, size_t count) {
    Answer answer = {&flags->arena, scenarios, count, scenarios->result.simulated};
    for (size_t i = 0; i < count; i++) {
        if (scenarios[i].result.recorded) {
            answer.recorded = scenarios[i].result.recorded;
            answer.unchanged = scenarios[i].result.simulated;
        }
    }
    answer.measure = costs_compare(&answer) ? "cost" : "node_hours";
    answer.caveats = merge_caveats(&answer);
    json_t *sweep = list_sweep(&answer);
    if (flags->output == OUTPUT_JSON)
        print_json(&answer, sweep);
    else if (flags->output == OUTPUT_CSV)
        print_csv(&answer, sweep);
    else
        print_for_people(&answer, sweep, flags->out);
    json_decref(sweep);
    json_decref(answer.caveats);
}
