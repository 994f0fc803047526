/* Who spent what: the figures of `plimsoll costs`, by namespace and by workload. */
#include "report/section.h"
#include "store/costs/caveats.h"

enum {
    MOST_ROWS = 12
};

void section_payers_load(Report *report, int64_t since, int64_t until) {
    const char *dimensions[] = {DIMENSION_NAMESPACE, DIMENSION_WORKLOAD};
    report->has_bill = bill_load(&report->bill, report->db, (Stretch){since, until},
                                 (Texts){dimensions, COUNT_OF(dimensions)}, &(Error){0});
}

bool section_payers_applies(const Report *report) {
    return report->has_bill && report->bill.whole.cost > 0;
}

static void write_amounts(Report *report, Spend spend, double longest) {
    Html *page = report->page;
    const double whole = report->bill.whole.cost;
    /* The cell asks only whether any time had a price. */
    section_cost_cell(report, "Spend", (Cost){spend.cost, spend.cost > 0, spend.unpriced_seconds});
    html(page, "<td class=\"number\" data-label=\"Share\">%.0f%%</td><td class=\"split\">",
         100 * spend.cost / whole);
    if (longest > 0)
        section_bar(report, spend.cost / longest);
    html(page, "</td></tr>\n");
}

static void write_table(Report *report, const char *dimension, const char *heading) {
    Html *page = report->page;
    const BillRows rows = bill_rows(&report->bill, dimension, false);
    const size_t named = rows.count - 1, shown = named > MOST_ROWS + 1 ? MOST_ROWS : named;
    const Spend idle = rows.items[named].spend;
    Spend others = {0};
    for (size_t i = shown; i < named; i++)
        spend_add(&others, rows.items[i].spend, 1);
    const double longest = MAX(MAX(rows.items[0].spend.cost, others.cost), idle.cost);

    html(page,
         "<div class=\"card list\"><table><thead><tr><th>%s</th><th class=\"number\">Spend</th>"
         "<th class=\"number\">Share</th><td></td></tr></thead>\n",
         heading);
    for (size_t i = 0; i < shown; i++) {
        html(page, "<tr><td class=\"whole\">");
        section_name(report, rows.items[i].name);
        html(page, "</td>");
        write_amounts(report, rows.items[i].spend, longest);
    }
    if (shown < named) {
        html(page, "<tr><td class=\"whole\">%s</td>",
             words_count(report->arena, (int64_t)(named - shown),
                         arena_format(report->arena, "more %s", dimension)));
        write_amounts(report, others, longest);
    }
    html(page, "<tr><td class=\"whole\">%s</td>", NAME_IDLE);
    write_amounts(report, idle, longest);
    html(page, "<tr class=\"total\"><td class=\"whole\">All %ss</td>", dimension);
    write_amounts(report, report->bill.whole, 0);
    html(page, "</table></div>\n");
}

void section_payers(Report *report) {
    Html *page = report->page;
    html(page, "<p>A node’s price is split among its CPU, memory and GPUs, and a pod pays for what "
               "it requested of each. Idle is all the rest, and so more than under Spend. For "
               "labels and every row: <code>plimsoll costs</code></p>\n");
    write_table(report, DIMENSION_NAMESPACE, "Namespace");
    write_table(report, DIMENSION_WORKLOAD, "Workload");
    if (report->bill.pruned.cost > 0)
        html(page,
             "<p class=\"note\">This includes %s from the daily totals of pruned state, which the "
             "rest of the page leaves out.</p>\n",
             words_money(report->arena, report->bill.pruned.cost));
    const Caveats caveats = caveats_of(&report->bill);
    const char *const sentences[] = {caveats.widened, caveats.unpriced, caveats.gaps,
                                     caveats.unrecorded};
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (sentences[i])
            html(page, "<p class=\"note\">%s.</p>\n", sentences[i]);
}
