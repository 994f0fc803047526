/* This record and another, on the same charts of nodes and of spend. */
#include <math.h>

#include "report/chart.h"

typedef struct {
    const char *name;
    const Timeline *timeline;
    double seconds; /* that its figures count */
} Side;

bool section_beside_applies(const Report *report) {
    return report->beside;
}

static void write_totals(Report *report, const Side *side) {
    Html *page = report->page;
    Arena *arena = report->arena;
    const Series *nodes = side->timeline->totals[FIGURE_NODES];
    html(page,
         "<tr><td class=\"whole\"><b>%s</b></td>"
         "<td class=\"number\" data-label=\"Hours\">%s</td>"
         "<td class=\"number\" data-label=\"Peak nodes\">%s</td>"
         "<td class=\"number\" data-label=\"Node-hours\">%s</td>",
         side->name, words_hours(arena, side->seconds), words_number(arena, nodes->peak),
         words_hours(arena, nodes->seconds));
    if (side->seconds > 0)
        section_cost_cell(report, "Spend", side->timeline->cost);
    else
        html(page, "<td class=\"number\" data-label=\"Spend\">not on record</td>");
    html(page, "</tr>\n");
}

/* A difference is a saving only if both count the same time, and all of it has a price. */
static void write_difference(Report *report, const Side *own, const Side *other) {
    Html *page = report->page;
    const Cost before = own->timeline->cost, after = other->timeline->cost;
    const double change = after.amount - before.amount;
    if (fabs(own->seconds - other->seconds) > 0.01 * own->seconds)
        html(page, "<p>The two count different hours, so their totals cannot be compared.</p>\n");
    else if (before.unpriced_seconds > 0 || after.unpriced_seconds > 0)
        html(page, "<p>Some nodes had no price, so only the node-hours can be compared.</p>\n");
    else if (fabs(change) < 0.005)
        html(page, "<p>Both spend the same.</p>\n");
    else
        html(page, "<p>%s spends <b>%s %s</b>%s than %s.</p>\n", other->name,
             words_money(report->arena, fabs(change)), change < 0 ? "less" : "more",
             before.amount > 0
                 ? arena_format(report->arena, " (%.1f%%)", 100 * fabs(change) / before.amount)
                 : "",
             own->name);
}

void section_beside(Report *report) {
    Html *page = report->page;
    const Beside *beside = report->beside;
    const Side own = {report->name, &report->timeline,
                      (double)period_seconds(&report->period, report->timeline.sized)};
    const Side other = {beside->name, &beside->timeline,
                        (double)period_seconds(&beside->period, beside->timeline.sized)};
    write_difference(report, &own, &other);
    html(page,
         "<div class=\"card list\"><table><thead><tr><th>Record</th>"
         "<th class=\"number\">Hours</th><th class=\"number\">Peak nodes</th>"
         "<th class=\"number\">Node-hours</th><th class=\"number\">Spend</th></tr></thead>\n");
    write_totals(report, &own);
    write_totals(report, &other);
    html(page, "</table></div>\n");
    chart_write(report,
                &(Chart){"Nodes",
                         {{own.timeline->totals[FIGURE_NODES], own.name, CURVE_AREA},
                          {other.timeline->totals[FIGURE_NODES], other.name, CURVE_BESIDE}}});
    if (own.timeline->cost.priced_seconds > 0 || other.timeline->cost.priced_seconds > 0)
        chart_write(report, &(Chart){"Spend an hour",
                                     {{own.timeline->hourly_spend, own.name, CURVE_AREA},
                                      {other.timeline->hourly_spend, other.name, CURVE_BESIDE}},
                                     .is_money = true});
    html(page,
         "<p class=\"note\">Both are cut to this page’s period. Shading, and every other "
         "section, is of %s alone.</p>\n",
         own.name);
}
