#include "report/section.h"

#include <string.h>

#include "base/text.h"

void section_name(Report *report, const char *id) {
    const char *whole = text_or(id, ""), *slash = strrchr(whole, '/');
    const char *name = slash ? slash + 1 : whole;
    html(report->page, "<span class=\"name\">%s<wbr><b>%s</b></span>",
         arena_copy_part(report->arena, whole, (size_t)(name - whole)), name);
}

void section_bar(Report *report, double share) {
    html(report->page,
         "<svg class=\"bar\" aria-hidden=\"true\"><rect width=\"%.1f%%\" "
         "height=\"100%%\"/></svg>",
         100 * MIN(share, 1));
}

void section_cost_cell(Report *report, const char *label, Cost cost) {
    Html *page = report->page;
    html(page, "<td class=\"number\" data-label=\"%s\">", label);
    if (cost_is_unpriced(cost))
        html(page, "<i>unpriced</i>");
    else
        html(page, "%s", words_money(report->arena, cost.amount));
    if (cost.priced_seconds > 0 && cost.unpriced_seconds > 0)
        html(page, " <small>and %s node-hours unpriced</small>",
             words_hours(report->arena, cost.unpriced_seconds));
    html(page, "</td>");
}

void section_empty(Report *report, const char *sentence) {
    html(report->page, "<p class=\"empty\">%s</p>\n", sentence);
}

bool section_lacks_state(Report *report) {
    const Period *period = &report->period;
    if (period->unpruned.first < period->unpruned.end)
        return false;
    section_empty(report, period->passes.count
                              ? "The cluster state of this period has been pruned."
                              : "No pass in this period got as far as reading the cluster.");
    return true;
}

void section_cut_note(Report *report, size_t left_out, const char *noun, const char *command) {
    if (left_out)
        html(
            report->page,
            "<p class=\"note cut\">This page has no room for %s. To see all: <code>%s</code></p>\n",
            words_count(report->arena, (int64_t)left_out,
                        arena_format(report->arena, "more %s", noun)),
            command);
}
