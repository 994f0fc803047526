/* What kept nodes from being removed, by the workload that is to blame, in node-hours and cost. */
#include "report/section.h"
#include "sql.h"

enum {
    MOST_WORKLOADS = 25
};

/* A hold is one node through some runs. */
static Cost cost_of_holds(const Report *report, Query *row) {
    Cost cost = {0};
    json_t *holds = row_json(row, "holds"), *hold;
    size_t i;
    json_array_foreach (holds, i, hold) {
        const GroupTimeline *group =
            timeline_find(&report->timeline, json_text_at(hold, "node_group"));
        PassRange range = period_range(&report->period, json_integer_at(hold, "first_run"),
                                       json_integer_at(hold, "last_run"));
        cost_add(&cost,
                 cost_of_nodes(&report->period, group ? group->prices : (Prices){0}, range, 1));
    }
    json_decref(holds);
    return cost;
}

static void open_table(Report *report) {
    bool has_prices = report->timeline.has_prices;
    html(report->page,
         "<p>The time for which a node was kept though little used counts against the first of "
         "its pods that could not be moved%s.</p>\n<div class=\"card list\"><table><thead><tr>"
         "<th>Workload</th><th>Node-hours</th>",
         has_prices ? ", at the price of the whole node" : "");
    if (has_prices)
        html(report->page, "<th class=\"number\">Cost</th>");
    html(report->page, "<th class=\"number\">Nodes</th><th>Why</th></tr></thead>\n");
}

static void write_blocker(Report *report, Query *row) {
    Html *page = report->page;
    const char *workload = row_text(row, "workload"), *reason = row_text(row, "reason");
    double seconds = row_real(row, "seconds"), most = row_real(row, "most_seconds");
    html(page, "<tr><td class=\"whole\">");
    if (workload)
        section_name(report, workload);
    else
        html(page, "<i>Not down to a workload</i>");
    html(page, "</td><td class=\"share\" data-label=\"Node-hours\"><span>%s</span>",
         words_hours(report->arena, seconds));
    section_bar(report, most > 0 ? seconds / most : 0);
    html(page, "</td>");
    if (report->timeline.has_prices)
        section_cost_cell(report, "Cost", cost_of_holds(report, row));
    html(page,
         "<td class=\"number\" data-label=\"Nodes\">%s</td>"
         "<td class=\"whole\"><code>%s</code> <small>%s</small></td></tr>\n",
         words_number(report->arena, row_real(row, "nodes")), reason,
         workload ? row_text(row, "detail") : words_for_reason(reason));
}

void section_blockers(Report *report) {
    Html *page = report->page;
    if (section_lacks_state(report))
        return;
    size_t shown = 0, left_out = 0, full = html_size(page) + ROOM_FOR_A_TABLE;
    Query *row = db_query(report->db, SQL_REPORT_BLOCKERS,
                          BIND_INTEGER(":has_prices", report->timeline.has_prices));
    while (query_next(row)) {
        /* Rows without a workload are one for each reason at most, so they always fit. */
        if (!row_is_null(row, "workload") && (shown >= MOST_WORKLOADS || html_size(page) >= full)) {
            left_out++;
            continue;
        }
        if (!shown++)
            open_table(report);
        write_blocker(report, row);
    }
    if (shown)
        html(page, "</table></div>\n");
    else
        section_empty(report, "Nothing kept a node that could otherwise have gone.");
    section_cut_note(report, left_out, "workload",
                     "SELECT * FROM node_verdicts WHERE workload IS NOT NULL");
}
