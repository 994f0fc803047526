/* Who paused, resumed, forgot or pruned, and the reason that they gave. */
#include "report/section.h"
#include "sql.h"

static void write_command(Report *report, Query *row) {
    Html *page = report->page;
    html(page, "<tr><td><time>%s</time></td><td>%s</td><td class=\"whole\"><code>%s</code> ",
         words_time(report->arena, row_integer(row, "issued_unix")), row_text(row, "user"),
         row_text(row, "command"));
    if (!row_is_null(row, "node_group"))
        section_name(report, row_text(row, "node_group"));
    if (row_integer(row, "is_scale_down_only"))
        html(page, " <small>scale-down only</small>");
    if (!row_is_null(row, "until_unix"))
        html(page, " <small>until %s</small>",
             words_time(report->arena, row_integer(row, "until_unix")));
    html(page, "</td><td class=\"whole\">%s</td></tr>\n", row_text(row, "reason"));
}

void section_commands(Report *report) {
    Html *page = report->page;
    const Period *period = &report->period;
    size_t shown = 0, left_out = 0, full = html_size(page) + ROOM_FOR_A_TABLE;
    Query *row =
        db_query(report->db, SQL_REPORT_COMMANDS, BIND_INTEGER(":start", period->start),
                 BIND_INTEGER(":end", period->end), BIND_INTEGER(":first_run", period->first_run),
                 BIND_INTEGER(":last_run", period->last_run),
                 BIND_INTEGER(":is_open_ended", period->is_open_ended));
    while (query_next(row)) {
        if (html_size(page) >= full) {
            left_out++;
            continue;
        }
        if (!shown++)
            html(page, "<div class=\"card list\"><table><thead><tr><th>When</th><th>Who</th>"
                       "<th>Command</th><th>Reason</th></tr></thead>\n");
        write_command(report, row);
    }
    if (shown)
        html(page, "</table></div>\n");
    else
        section_empty(report, "Nobody paused, resumed, forgot or pruned anything in this period.");
    section_cut_note(report, left_out, "command", "SELECT * FROM commands");
}
