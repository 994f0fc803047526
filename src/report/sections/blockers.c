/* What kept nodes from being removed, by the workload that is to blame, in node-hours. */
#include "report/section.h"
#include "sql.h"

enum {
    MOST_WORKLOADS = 25
};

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
    html(page,
         "</td><td class=\"number\" data-label=\"Nodes\">%s</td>"
         "<td class=\"whole\"><code>%s</code> <small>%s</small></td></tr>\n",
         words_number(report->arena, row_real(row, "nodes")), reason,
         workload ? row_text(row, "detail") : words_for_reason(reason));
}

void section_blockers(Report *report) {
    Html *page = report->page;
    if (section_lacks_state(report))
        return;
    size_t shown = 0, left_out = 0, full = html_size(page) + ROOM_FOR_A_TABLE;
    for (Query *row = db_query(report->db, SQL_REPORT_BLOCKERS); query_next(row);) {
        /* Rows without a workload are one for each reason at most, so they always fit. */
        if (!row_is_null(row, "workload") && (shown >= MOST_WORKLOADS || html_size(page) >= full)) {
            left_out++;
            continue;
        }
        if (!shown++)
            html(page,
                 "<p>The time for which a node was kept though little used counts against the "
                 "first of its pods that could not be moved.</p>\n<div class=\"card "
                 "list\"><table><thead><tr><th>Workload</th>"
                 "<th>Node-hours</th><th class=\"number\">Nodes</th><th>Why</th></tr>"
                 "</thead>\n");
        write_blocker(report, row);
    }
    if (shown)
        html(page, "</table></div>\n");
    else
        section_empty(report, "Nothing kept a node that could otherwise have gone.");
    section_cut_note(report, left_out, "workload",
                     "SELECT * FROM node_verdicts WHERE workload IS NOT NULL");
}
