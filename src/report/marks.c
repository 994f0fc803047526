#include "report/marks.h"

#include "base/text.h"

/* Each sort has a shape of its own, so none differs by colour alone. A group is created along with
 * a scale-up and deleted after a removal, so those take the other's height. */
static const struct {
    const char *id, *label, *outline;
    int y;
} SORTS[MARK_SORTS] = {
    [MARK_UP] = {"up", "Scale-up", "M0-5 5 4H-5z", 6},
    [MARK_DOWN] = {"down", "Removal", "M0 5 5-4H-5z", 18},
    [MARK_CREATE] = {"create", "Group created", "M-1.5-5h3v3.5H5v3H1.5V5h-3V1.5H-5v-3h3.5z", 18},
    [MARK_DELETE] = {"delete", "Group deleted", "M-5-2H5V2H-5z", 6},
    [MARK_WRONG] = {"wrong", "Failed or abandoned",
                    "M-3-5 0-2 3-5 5-3 2 0 5 3 3 5 0 2-3 5-5 3-2 0-5-3z", 12},
};

MarkSort marks_sort_of(const TimelineDecision *decision) {
    if (decision->went_wrong)
        return MARK_WRONG;
    if (text_equal(decision->kind, "create-group"))
        return MARK_CREATE;
    if (text_equal(decision->kind, "delete-group"))
        return MARK_DELETE;
    return decision->delta > 0 ? MARK_UP : MARK_DOWN;
}

const char *marks_label(MarkSort sort) {
    return SORTS[sort].label;
}

static bool leads_better(const TimelineDecision *a, const TimelineDecision *b) {
    return a->is_listed != b->is_listed ? a->is_listed : imaxabs(a->delta) > imaxabs(b->delta);
}

Marks marks_gather(const Report *report, TimelineDecisions decisions, size_t across) {
    Mark *places = ARENA_ARRAY(report->arena, Mark, across * MARK_SORTS);
    FOR_EACH (TimelineDecision *, decision, decisions) {
        size_t column = period_column(&report->period, (*decision)->at, across);
        Mark *mark = &places[column * MARK_SORTS + marks_sort_of(*decision)];
        if (!mark->lead || leads_better(*decision, mark->lead))
            mark->lead = *decision;
        mark->decisions++;
    }
    Marks marks = {0};
    for (size_t i = 0; i < across * MARK_SORTS; i++)
        if (places[i].lead)
            LIST_PUSH(report->arena, marks, places[i]);
    return marks;
}

void marks_write_definitions(Report *report) {
    /* The circle makes a mark easier to hit. */
    for (size_t i = 0; i < MARK_SORTS; i++)
        html(report->page, "<g id=\"%s\"><circle r=\"7\" opacity=\"0\"/><path d=\"%s\"/></g>",
             SORTS[i].id, SORTS[i].outline);
}

static void write_mark(Report *report, const Mark *mark, bool is_small) {
    Html *page = report->page;
    const TimelineDecision *lead = mark->lead;
    html(page, "<a");
    if (lead->is_listed)
        html(page, " href=\"#d%" PRId64 "\"", lead->id);
    if (lead->is_listed && is_small)
        html(page, " tabindex=\"-1\"");
    html(page, "><title>%s %s", words_time(report->arena, lead->at),
         words_change(report->arena, lead->kind, lead->delta));
    if (!is_small)
        html(page, " %s", lead->group->id);
    if (lead->went_wrong)
        html(page, ", %s", lead->outcome);
    if (mark->decisions > 1)
        html(page, ", and %zu more near it", mark->decisions - 1);
    MarkSort sort = marks_sort_of(lead);
    html(page, "</title><use href=\"#%s\" class=\"%s\" x=\"%.1f%%\" y=\"%d\"/></a>", SORTS[sort].id,
         SORTS[sort].id, 100 * period_share(&report->period, lead->at), SORTS[sort].y);
}

void marks_write(Report *report, TimelineDecisions decisions, bool is_small) {
    Marks marks = marks_gather(report, decisions,
                               is_small ? MARKS_ACROSS_SMALL_CHART : MARKS_ACROSS_WIDE_CHART);
    html(report->page, "<g class=\"marks\">");
    FOR_EACH (const Mark, mark, marks)
        write_mark(report, mark, is_small);
    html(report->page, "</g>");
}

void marks_write_icon(Report *report, MarkSort sort) {
    html(report->page,
         "<svg class=\"icon %s\" aria-hidden=\"true\"><use href=\"#%s\" x=\"6\" y=\"6\"/></svg>",
         SORTS[sort].id, SORTS[sort].id);
}
