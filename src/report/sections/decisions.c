/* The decisions, newest first. Each opens to its outcome and its expander steps. page.js filters
 * them by their text and their data attributes. */
#include <math.h>

#include "base/text.h"
#include "report/marks.h"
#include "sql.h"

enum {
    MOST_OPTIONS = 8 /* that are shown of each expander */
};

/* A priority or a time is shown whole; a score of the random expander is shortened. */
static const double LARGEST_WHOLE_SCORE = 1e10;

static void write_option(Report *report, Query *row) {
    Html *page = report->page;
    bool is_kept = row_integer(row, "kept");
    html(page, "<tr class=\"%s\"><td class=\"whole\">", is_kept ? "kept" : "dropped");
    section_name(report, row_text(row, "node_group"));
    html(page, "</td><td>%" PRId64 "</td><td>%" PRId64 "</td>", row_integer(row, "nodes"),
         row_integer(row, "pods"));
    double score = row_real(row, "score");
    if (row_is_null(row, "score"))
        html(page, "<td>none</td>");
    else if (score == round(score) && fabs(score) < LARGEST_WHOLE_SCORE)
        html(page, "<td>%.0f</td>", score);
    else
        html(page, "<td>%.4g</td>", score);
    html(page, "<td>%s</td></tr>", is_kept ? "kept" : "dropped");
}

static void write_steps(Report *report, const TimelineDecision *decision) {
    Html *page = report->page;
    int64_t position = 0;
    size_t options = 0, left_out = 0;
    Query *row =
        db_query(report->db, SQL_REPORT_EXPANDER_STEPS, BIND_INTEGER(":decision_id", decision->id),
                 BIND_TEXT(":winner", decision->group->id));
    while (query_next(row)) {
        if (row_integer(row, "position") != position) {
            if (!position)
                html(page, "<table class=\"steps\">");
            position = row_integer(row, "position");
            options = 0;
            html(page,
                 "<tr><th class=\"whole\">%" PRId64 ". %s</th><th>Nodes</th><th>Pods</th>"
                 "<th>Score</th><th>Result</th></tr>",
                 position, row_text(row, "expander"));
        }
        if (options++ < MOST_OPTIONS)
            write_option(report, row);
        else
            left_out++;
    }
    if (position)
        html(page, "</table>");
    section_cut_note(report, left_out, "option",
                     arena_format(report->arena,
                                  "SELECT * FROM expander_steps WHERE decision_id = %" PRId64,
                                  decision->id));
}

static void write_cost(Report *report, const TimelineDecision *decision, Query *row) {
    if (!report->timeline.has_prices || !decision->delta)
        return;
    if (row_is_null(row, "hourly_cost"))
        html(report->page, " <i class=\"cost\">unpriced</i>");
    else
        html(report->page, " <span class=\"cost\">%s%s an hour</span>",
             decision->delta > 0 ? "+" : "−",
             words_price(report->arena, fabs(row_real(row, "hourly_cost"))));
}

static void write_summary(Report *report, const TimelineDecision *decision, Query *row) {
    Html *page = report->page;
    html(page, "<summary><time>%s</time> <b>", words_time(report->arena, decision->at));
    marks_write_icon(report, marks_sort_of(decision));
    html(page, "%s</b> ", words_change(report->arena, decision->kind, decision->delta));
    section_name(report, decision->group->id);
    write_cost(report, decision, row);
    html(page, " <em>%s</em> <small>%s</small></summary>", decision->outcome,
         row_text(row, "detail"));
}

static void write_facts(Report *report, const TimelineDecision *decision, Query *row) {
    Html *page = report->page;
    int64_t before = row_integer(row, "target_before");
    html(page, "<p>Decision %" PRId64 " of run %" PRId64 ", for <code>%s</code>", decision->id,
         row_integer(row, "run_id"), row_text(row, "reason"));
    if (decision->delta)
        html(page, ": target %" PRId64 " → %" PRId64, before, before + decision->delta);
    html(page, ".");
    if (!row_is_null(row, "settled_unix"))
        html(page, " Settled %s: <code>%s</code> %s",
             words_time(report->arena, row_integer(row, "settled_unix")),
             row_text(row, "outcome_reason"), row_text(row, "outcome_detail"));
    html(page, "</p>");
}

/* The id is inside the <details>, since a browser opens one to reach a link's target. */
static void write_decision(Report *report, const TimelineDecision *decision) {
    Query *row =
        db_query(report->db, SQL_REPORT_DECISION, BIND_INTEGER(":decision_id", decision->id));
    while (query_next(row)) {
        html(report->page, "<details data-kind=\"%s\" data-group=\"%zu\" data-outcome=\"%s\">",
             decision->kind, decision->group->index, decision->outcome);
        write_summary(report, decision, row);
        html(report->page, "<div id=\"d%" PRId64 "\">", decision->id);
        write_facts(report, decision, row);
        write_steps(report, decision);
        html(report->page, "</div></details>\n");
    }
}

/* `trial` writes to a page that is thrown away, to learn what the decision would take. */
static void list_if_room(Report *trial, TimelineDecision *decision) {
    if (decision->is_listed || html_size(trial->page) >= ROOM_FOR_DECISIONS)
        return;
    write_decision(trial, decision);
    decision->is_listed = true;
}

static void list_leads(Report *trial, TimelineDecisions decisions, size_t across) {
    Marks marks = marks_gather(trial, decisions, across);
    FOR_EACH (const Mark, mark, marks)
        list_if_room(trial, mark->lead);
}

/* In order of priority for the page's limited room. The second and third leave some for the newest.
 */
void section_decisions_choose(Report *report) {
    Html scratch = {0};
    Report trial = *report;
    trial.page = &scratch;
    TimelineDecisions all = report->timeline.decisions;
    list_leads(&trial, all, MARKS_ACROSS_WIDE_CHART);
    for (size_t i = all.count; i-- > 0;)
        if (all.items[i]->went_wrong && html_size(&scratch) < ROOM_FOR_DECISIONS / 2)
            list_if_room(&trial, all.items[i]);
    FOR_EACH (GroupTimeline *, group, report->timeline.groups)
        if (html_size(&scratch) < ROOM_FOR_DECISIONS * 3 / 4)
            list_leads(&trial, (*group)->decisions, MARKS_ACROSS_SMALL_CHART);
    for (size_t i = all.count; i-- > 0;)
        list_if_room(&trial, all.items[i]);
    html_free(&scratch);
}

static void write_choice(Html *page, const char *label, const char *name, Texts values) {
    html(page, "<label>%s<select name=\"%s\"><option value=\"\">Any</option>", label, name);
    FOR_EACH (const char *, value, values)
        html(page, "<option>%s</option>", *value);
    html(page, "</select></label>\n");
}

static bool has_listed_decision(const GroupTimeline *group) {
    FOR_EACH (TimelineDecision *, decision, group->decisions)
        if ((*decision)->is_listed)
            return true;
    return false;
}

/* It stays hidden unless the script runs. */
static void write_filter(Report *report) {
    Html *page = report->page;
    Texts kinds = {0}, outcomes = {0};
    FOR_EACH (TimelineDecision *, decision, report->timeline.decisions) {
        if (!texts_contain(kinds, (*decision)->kind))
            LIST_PUSH(report->arena, kinds, (*decision)->kind);
        if (!texts_contain(outcomes, (*decision)->outcome))
            LIST_PUSH(report->arena, outcomes, (*decision)->outcome);
    }
    html(page, "<form id=\"filter\" role=\"search\" hidden>\n<label>Text<input type=\"search\" "
               "name=\"text\" placeholder=\"A node, a pod, a reason, a date\"></label>\n");
    write_choice(page, "Kind", "kind", kinds);
    html(page, "<label>Group<select name=\"group\"><option value=\"\">Any</option>");
    FOR_EACH (GroupTimeline *, group, report->timeline.named)
        if (has_listed_decision(*group))
            html(page, "<option value=\"%zu\">%s</option>", (*group)->index, (*group)->id);
    html(page, "</select></label>\n");
    write_choice(page, "Outcome", "outcome", outcomes);
    html(page, "<output name=\"count\"></output></form>\n");
}

void section_decisions(Report *report) {
    TimelineDecisions all = report->timeline.decisions;
    if (!all.count) {
        section_empty(report, "No decision was made in this period.");
        return;
    }
    size_t listed = 0;
    FOR_EACH (TimelineDecision *, decision, all)
        listed += (*decision)->is_listed;
    if (listed < all.count)
        html(report->page,
             "<p class=\"note cut\">This page has room for %s of %s: those that marks lead to, "
             "those "
             "that went wrong, and the newest. To see the rest, shorten the period with "
             "<code>--since</code> and <code>--until</code>, or run "
             "<code>plimsoll history</code>.</p>\n",
             words_number(report->arena, (double)listed),
             words_count(report->arena, (int64_t)all.count, "decision"));
    write_filter(report);
    html(report->page, "<div class=\"card list\" id=\"decision-list\">\n");
    for (size_t i = all.count; i-- > 0;)
        if (all.items[i]->is_listed)
            write_decision(report, all.items[i]);
    html(report->page, "</div>\n");
}
