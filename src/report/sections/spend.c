/* What each group's nodes cost, and how much of that no pod asked for. */
#include "report/section.h"

static int compare_dearest_first(const void *left, const void *right) {
    const GroupTimeline *a = *(GroupTimeline *const *)left, *b = *(GroupTimeline *const *)right;
    return a->cost.amount != b->cost.amount ? COMPARE(b->cost.amount, a->cost.amount)
                                            : COMPARE(a->index, b->index);
}

static void write_idle_bar(Report *report, double spent, double idle) {
    html(report->page,
         "<svg class=\"bar\" aria-hidden=\"true\"><rect class=\"idle\" width=\"%.1f%%\" "
         "height=\"100%%\"/><rect width=\"%.1f%%\" height=\"100%%\"/></svg>",
         100 * spent, 100 * (spent - idle));
}

/* `longest` is the amount that fills a bar, or 0 for no bar. */
static void write_amounts(Report *report, Cost cost, double idle, double longest) {
    Html *page = report->page;
    Arena *arena = report->arena;
    html(page, "<td class=\"number\" data-label=\"Node-hours\">%s</td>",
         words_hours(arena, cost.priced_seconds + cost.unpriced_seconds));
    html(page, "<td class=\"number\" data-label=\"Mean price\">%s</td>",
         cost.priced_seconds > 0 ? words_price(arena, 3600 * cost.amount / cost.priced_seconds)
                                 : "–");
    section_cost_cell(report, "Spend", cost);
    html(page,
         "<td class=\"number\" data-label=\"Idle\">%s <span class=\"aside\">%s</span></td>"
         "<td class=\"split\">",
         cost_is_unpriced(cost) ? "–" : words_money(arena, idle),
         cost.amount > 0 ? arena_format(arena, "%.0f%%", 100 * idle / cost.amount) : "");
    if (longest > 0 && !cost_is_unpriced(cost))
        write_idle_bar(report, cost.amount / longest, idle / longest);
    html(page, "</td></tr>\n");
}

bool section_spend_applies(const Report *report) {
    return report->timeline.has_prices;
}

void section_spend(Report *report) {
    Html *page = report->page;
    const Timeline *timeline = &report->timeline;
    if (section_lacks_state(report))
        return;
    GroupTimelines groups = {0};
    FOR_EACH (GroupTimeline *, group, timeline->groups)
        if ((*group)->nodes.seconds > 0)
            LIST_PUSH(report->arena, groups, *group);
    if (!groups.count) {
        section_empty(report, "No group had a node in this period.");
        return;
    }
    LIST_SORT(groups, compare_dearest_first);

    size_t full = html_size(page) + ROOM_FOR_A_TABLE, shown = 0;
    html(page, "<p>Each node at the hourly price of its time. Idle, drawn pale, is the share of a "
               "group that no pod requested, of CPU, memory or GPUs, whichever was fullest.</p>\n"
               "<div class=\"card list\"><table><thead><tr><th>Group</th>"
               "<th class=\"number\">Node-hours</th><th class=\"number\">Mean price</th>"
               "<th class=\"number\">Spend</th><th class=\"number\">Idle</th><td></td></tr>"
               "</thead>\n");
    for (; shown < groups.count && html_size(page) < full; shown++) {
        const GroupTimeline *group = groups.items[shown];
        html(page, "<tr><td class=\"whole\">");
        section_name(report, group->id);
        html(page, "</td>");
        write_amounts(report, group->cost, group->idle_cost, groups.items[0]->cost.amount);
    }
    html(page, "<tr class=\"total\"><td class=\"whole\">All groups</td>");
    write_amounts(report, timeline->cost, timeline->idle_cost, 0);
    html(page, "</table></div>\n");
    section_cut_note(report, groups.count - shown, "group",
                     "sqlite3 FILE < schema/reports/node-hours.sql");
}
