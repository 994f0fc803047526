/* Charts of the period, as SVG. Only the curves stretch with the page. Text and marks are placed by
 * percentages, so they are as large on a phone as anywhere. */
#pragma once

#include "report/section.h"

/* Each differs from the others in form as well as in colour. */
typedef enum {
    CURVE_AREA,
    CURVE_DASHED,
    CURVE_BACKDROP,
    CURVE_ALERT,
    CURVE_BESIDE
} CurveStyle;

typedef struct {
    const Series *series; /* NULL for none */
    const char *label;
    CurveStyle style;
} Curve;

typedef struct {
    const char *title;
    Curve curves[2];             /* back to front */
    double unit;                 /* what the axis counts as one, such as 1000 millicores; 0 is 1 */
    TimelineDecisions decisions; /* to mark */
    bool is_small;               /* one of many: coarser, and with a narrow chart's ticks */
    bool is_money;               /* its axis may step by less than 1 */
} Chart;

/* The SVG definitions that all charts refer to. Write them once in a page. */
void chart_write_definitions(Report *report);

/* A figure with its title and legend. */
void chart_write(Report *report, const Chart *chart);

/* The drawing alone, for a caller with a caption of its own. */
void chart_write_drawing(Report *report, const Chart *chart);
