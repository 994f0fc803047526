/* Decisions as marks on a chart. Those of one sort that lie close together share a mark. */
#pragma once

#include "report/section.h"

enum {
    MARKS_ACROSS_WIDE_CHART = 96,
    MARKS_ACROSS_SMALL_CHART = 32
};

typedef enum {
    MARK_UP,
    MARK_DOWN,
    MARK_CREATE,
    MARK_DELETE,
    MARK_WRONG,
    MARK_SORTS
} MarkSort;

typedef struct {
    TimelineDecision *lead; /* drawn at and linked to: the largest, preferring listed ones */
    size_t decisions;
} Mark;
typedef LIST(Mark) Marks;

Marks marks_gather(const Report *report, TimelineDecisions decisions, size_t across);

MarkSort marks_sort_of(const TimelineDecision *decision);

/* What a legend calls it. */
const char *marks_label(MarkSort sort);

void marks_write_definitions(Report *report);

/* Into an open <svg>, in a lane at its top. A small chart's marks are not in the tab order. */
void marks_write(Report *report, TimelineDecisions decisions, bool is_small);

/* One shape as an <svg> of its own, to stand in a line of text. */
void marks_write_icon(Report *report, MarkSort sort);
