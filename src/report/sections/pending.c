/* Pods that waited for a node, and why nothing could be done for some of them. */
#include "base/text.h"
#include "report/chart.h"
#include "sql.h"

enum {
    MOST_VERDICTS = 10,
    MOST_CAUSES = 6
};

static void write_causes(Report *report, Query *row) {
    Html *page = report->page;
    json_t *causes = row_json(row, "causes");
    size_t count = json_array_size(causes);
    html(page, "<ul class=\"causes\">");
    for (size_t i = 0; i < MIN(count, MOST_CAUSES); i++) {
        const json_t *cause = json_array_get(causes, i);
        html(page, "<li>");
        html(page, "<span>");
        section_name(report, json_text_at(cause, "node_group"));
        if (json_at(cause, "groups"))
            html(page, " and %" PRId64 " more", json_integer_at(cause, "groups") - 1);
        html(page, "</span> <span><code>%s</code> %s</span></li>", json_text_at(cause, "reason"),
             json_text_at(cause, "detail"));
    }
    html(page, "</ul>");
    section_cut_note(report, count - MIN(count, MOST_CAUSES), "cause",
                     arena_format(report->arena, "plimsoll why pod %s --run %" PRId64,
                                  row_text(row, "pod"), row_integer(row, "first_run")));
    json_decref(causes);
}

static void write_unhelpable_pods(Report *report) {
    Html *page = report->page;
    Arena *arena = report->arena;
    size_t total = 0, shown = 0, full = html_size(page) + ROOM_FOR_A_TABLE;
    Query *row =
        db_query(report->db, SQL_REPORT_UNHELPABLE_PODS, BIND_INTEGER(":limit", MOST_VERDICTS));
    for (; html_size(page) < full && query_next(row); shown++) {
        if (!shown)
            html(page, "<h3>Pods that no group could help</h3>\n<div class=\"card list\">\n");
        total = (size_t)row_integer(row, "total");
        html(page, "<details class=\"folded\"");
        if (!shown)
            html(page, " open");
        html(page, "><summary>");
        section_name(report, row_text(row, "pod"));
        html(page, " <small>%s · %s pod-hours · first at %s</small></summary><div>",
             words_count(arena, row_integer(row, "pods"), "pod"),
             words_hours(arena, row_real(row, "seconds")),
             words_time(arena, row_integer(row, "first_unix")));
        write_causes(report, row);
        html(page, "</div></details>\n");
    }
    query_end(row);
    if (shown)
        html(page, "</div>\n");
    section_cut_note(report, total - shown, "verdict",
                     "SELECT * FROM pod_verdicts WHERE verdict = 'unhelpable'");
}

void section_pending(Report *report) {
    const Timeline *timeline = &report->timeline;
    if (section_lacks_state(report))
        return;
    Chart chart = {"Pods without a node", {{timeline->pending_pods, "Pending", CURVE_AREA}}};
    if (timeline->unhelpable_pods->peak > 0)
        chart.curves[1] = (Curve){timeline->unhelpable_pods, "No group could help", CURVE_ALERT};
    FOR_EACH (TimelineDecision *, decision, timeline->decisions)
        if (text_equal((*decision)->kind, "scale-up"))
            LIST_PUSH(report->arena, chart.decisions, *decision);
    chart_write(report, &chart);
    if (timeline->unhelpable_pods->peak > 0)
        write_unhelpable_pods(report);
}
