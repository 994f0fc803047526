/* What pods requested of what the groups' nodes offered. */
#include "report/chart.h"

static const double MILLICORES_PER_CORE = 1000, BYTES_PER_GIB = 1 << 30;

static void write_chart(Report *report, const char *title, Figure allocatable, Figure requested,
                        double unit) {
    const Series *const *totals = report->timeline.totals;
    chart_write(report, &(Chart){title,
                                 {{totals[allocatable], "Allocatable", CURVE_BACKDROP},
                                  {totals[requested], "Requested", CURVE_AREA}},
                                 unit});
}

static void write_share(Report *report, const char *label, double requested, double allocatable) {
    html(report->page, "<td class=\"share\" data-label=\"%s\">", label);
    if (allocatable > 0) {
        html(report->page, "<span>%.0f%%</span>", 100 * requested / allocatable);
        section_bar(report, requested / allocatable);
    }
    html(report->page, "</td>");
}

static void write_groups(Report *report) {
    Html *page = report->page;
    GroupTimelines groups = {0};
    FOR_EACH (GroupTimeline *, group, report->timeline.groups)
        if ((*group)->nodes.peak > 0)
            LIST_PUSH(report->arena, groups, *group);
    LIST_SORT(groups, timeline_compare_largest_first);

    size_t full = html_size(page) + ROOM_FOR_A_TABLE, shown = 0;
    html(page, "<div class=\"card list\"><table><thead><tr><th>Group</th><th class=\"number\">"
               "Node-hours</th><th>CPU requested</th><th>Memory requested</th></tr></thead>\n");
    for (; shown < groups.count && html_size(page) < full; shown++) {
        const double *seconds = groups.items[shown]->seconds;
        html(page, "<tr><td class=\"whole\">");
        section_name(report, groups.items[shown]->id);
        html(page, "</td><td class=\"number\" data-label=\"Node-hours\">%s</td>",
             words_hours(report->arena, seconds[FIGURE_NODES]));
        write_share(report, "CPU", seconds[FIGURE_CPU_REQUESTED], seconds[FIGURE_CPU_ALLOCATABLE]);
        write_share(report, "Memory", seconds[FIGURE_MEMORY_REQUESTED],
                    seconds[FIGURE_MEMORY_ALLOCATABLE]);
        html(page, "</tr>\n");
    }
    html(page, "</table></div>\n");
    section_cut_note(report, groups.count - shown, "group", "SELECT * FROM group_sizes");
}

void section_use(Report *report) {
    const Series *nodes = report->timeline.totals[FIGURE_NODES];
    if (section_lacks_state(report))
        return;
    if (nodes->peak <= 0) {
        section_empty(report, nodes->peak_at ? "No group had a node in this period."
                                             : "Use was not yet recorded in this period.");
        return;
    }
    html(report->page, "<div class=\"pair\">\n");
    write_chart(report, "CPU, in cores", FIGURE_CPU_ALLOCATABLE, FIGURE_CPU_REQUESTED,
                MILLICORES_PER_CORE);
    write_chart(report, "Memory, in GiB", FIGURE_MEMORY_ALLOCATABLE, FIGURE_MEMORY_REQUESTED,
                BYTES_PER_GIB);
    html(report->page, "</div>\n");
    write_groups(report);
}
