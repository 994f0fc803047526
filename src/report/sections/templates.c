/* What a new node of each group was taken to look like, and every source of each value. */
#include "base/quantity.h"
#include "base/text.h"
#include "report/section.h"
#include "sql.h"

/* An amount reads better as "16Gi", and a malformed value as it was written. */
static const char *readable_value(Arena *arena, Query *row) {
    TextPair field = text_cut(arena, text_or(row_text(row, "field"), ""), ':');
    if (row_integer(row, "is_amount"))
        return quantity_format(arena, text_or(field.after, field.before),
                               row_integer(row, "value"));
    if (row_is_null(row, "value"))
        return arena_format(arena, "“%s”", text_or(row_text(row, "raw_value"), ""));
    return text_or(row_text(row, "value"), "“”");
}

static void open_template(Report *report, Query *row, bool is_open) {
    Html *page = report->page;
    Arena *arena = report->arena;
    html(page, "<details class=\"folded\"");
    if (is_open)
        html(page, " open");
    html(page, "><summary>");
    section_name(report, row_text(row, "node_group"));
    html(page, " <small>");
    if (timeline_was_candidate(&report->timeline, &report->period, row_text(row, "node_group"),
                               row_integer(row, "held_to")))
        html(page, "only a candidate · ");
    if (row_is_null(row, "cpu") || row_is_null(row, "memory"))
        html(page, "size unknown");
    else
        html(page, "%s CPU · %s", quantity_format(arena, "cpu", row_integer(row, "cpu")),
             quantity_format(arena, "memory", row_integer(row, "memory")));
    if (row_integer(row, "overridden"))
        html(page, " · %" PRId64 " overridden", row_integer(row, "overridden"));
    if (row_integer(row, "invalid"))
        html(page, " · <b class=\"invalid\">%" PRId64 " invalid</b>", row_integer(row, "invalid"));
    html(page, "</small></summary><div><table><thead><tr><th>Field</th><th>Value</th>"
               "<th>Status</th><th>Source</th></tr></thead>\n");
}

static void close_template(Report *report) {
    html(report->page, "</table></div></details>\n");
}

static void write_source(Report *report, Query *row) {
    const char *status = row_text(row, "status");
    html(report->page,
         "<tr class=\"%s\"><td>%s</td><td>%s</td><td>%s</td><td class=\"whole\">%s <code>%s</code>",
         status, row_text(row, "field"), readable_value(report->arena, row), status,
         row_text(row, "source"), row_text(row, "source_key"));
    if (!row_is_null(row, "note"))
        html(report->page, " <small>%s</small>", row_text(row, "note"));
    html(report->page, "</td></tr>\n");
}

void section_templates(Report *report) {
    Html *page = report->page;
    size_t shown = 0, left_out = 0, full = html_size(page) + ROOM_FOR_TEMPLATES;
    Query *row = db_query(report->db, SQL_REPORT_TEMPLATES,
                          BIND_INTEGER(":first_run", report->period.first_run),
                          BIND_INTEGER(":last_run", report->period.last_run));
    while (query_next(row)) {
        bool is_first = row_integer(row, "is_first");
        /* The last one may run over, so as to be whole. If it is huge, it is cut like the rest. */
        if (is_first ? html_size(page) >= full
                     : !left_out && html_size(page) >= full + ROOM_FOR_A_TABLE)
            left_out++;
        if (left_out)
            continue;
        if (is_first) {
            if (shown++)
                close_template(report);
            else
                html(page, "<p>What a new node of each group was last taken to offer, and who said "
                           "so.</p>\n<div class=\"card list\">\n");
            open_template(report, row, report->timeline.named.count == 1);
        }
        write_source(report, row);
    }
    if (!shown) {
        section_empty(report, "No group had a template in this period.");
        return;
    }
    close_template(report);
    html(page, "</div>\n");
    section_cut_note(report, left_out, "template", "plimsoll templates");
}
