#include "report/chart.h"

#include <math.h>

#include "report/axis.h"
#include "report/marks.h"

enum {
    /* In pixels. */
    WIDE_PLOT_HEIGHT = 150,
    SMALL_PLOT_HEIGHT = 72,
    MARK_LANE_HEIGHT = 30,
    TOP_MARGIN = 8,
    TIME_LABEL_HEIGHT = 22,

    CURVE_HEIGHT = 1000,   /* curves are drawn in a box of this by PERIOD_COLUMNS */
    UNKNOWN = -1,          /* as a height in that box */
    SMALL_CHART_STRIDE = 3 /* the columns that one step of a small chart takes together */
};

static const char *const STYLE_CLASSES[] = {[CURVE_AREA] = "area",
                                            [CURVE_DASHED] = "dashed",
                                            [CURVE_BACKDROP] = "backdrop",
                                            [CURVE_ALERT] = "alert",
                                            [CURVE_BESIDE] = "beside"};

typedef struct {
    int top, height; /* in pixels */
    AmountAxis axis;
    double ceiling; /* the amount at the top, in the series' own unit */
    size_t stride;
} Plot;

static void write_band(Report *report, const char *class, size_t first, size_t end) {
    html(report->page, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>", class,
         100.0 * (double)first / PERIOD_COLUMNS, 100.0 * (double)(end - first) / PERIOD_COLUMNS);
}

/* A gap shades every column that it touches, so even a short one shows. */
static void write_gaps(Report *report) {
    const Period *period = &report->period;
    size_t first = 0, end = 0;
    FOR_EACH (const Gap, gap, period->gaps) {
        size_t column = period_column(period, gap->start, PERIOD_COLUMNS);
        if (column > end) {
            if (first < end)
                write_band(report, "gap", first, end);
            first = column;
        }
        end = period_column(period, gap->end - 1, PERIOD_COLUMNS) + 1;
    }
    if (first < end)
        write_band(report, "gap", first, end);
}

void chart_write_definitions(Report *report) {
    const Period *period = &report->period;
    html(report->page,
         "<svg class=\"definitions\" aria-hidden=\"true\"><defs><pattern id=\"hatch\" width=\"6\" "
         "height=\"6\" patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
         "<path d=\"M1 0v6\"/></pattern><g id=\"unknown\">");
    if (period->unpruned.first) {
        const PeriodPass *last_pruned = &period->passes.items[period->unpruned.first - 1];
        write_band(report, "pruned", 0, period_last_column(period, last_pruned) + 1);
    }
    write_gaps(report);
    html(report->page, "</g>");
    marks_write_definitions(report);
    html(report->page, "</defs></svg>\n");
}

static double unit_of(const Chart *chart) {
    return chart->unit > 0 ? chart->unit : 1;
}

static Plot lay_out(const Chart *chart) {
    double peak = 0;
    for (size_t i = 0; i < COUNT_OF(chart->curves) && chart->curves[i].series; i++)
        peak = fmax(peak, chart->curves[i].series->peak);
    const double least_step = chart->is_money ? 0.01 : 1;
    AmountAxis axis = axis_for_amounts(peak / unit_of(chart) / least_step, chart->is_small ? 3 : 5);
    axis.step *= least_step;
    return (Plot){.top = chart->is_small || chart->decisions.count ? MARK_LANE_HEIGHT : TOP_MARGIN,
                  .height = chart->is_small ? SMALL_PLOT_HEIGHT : WIDE_PLOT_HEIGHT,
                  .axis = axis,
                  .ceiling = axis.step * axis.steps * unit_of(chart),
                  .stride = chart->is_small ? SMALL_CHART_STRIDE : 1};
}

static void write_axes(Report *report, const Chart *chart, const Plot *plot) {
    Html *page = report->page;
    html(page, "<g class=\"amounts\" aria-hidden=\"true\">");
    for (int i = 0; i <= plot->axis.steps; i++) {
        int y = plot->top + plot->height - plot->height * i / plot->axis.steps;
        html(page, "<line x2=\"100%%\" y1=\"%d\" y2=\"%d\"/><text x=\"-8\" y=\"%d\">%s</text>", y,
             y, y + 4, axis_amount_label(report->arena, plot->axis.step * i));
    }
    html(page, "</g><g class=\"times\" aria-hidden=\"true\">");
    TimeTicks ticks = axis_for_times(report->arena, report->period.start, report->period.end);
    FOR_EACH (const TimeTick, tick, ticks) {
        if (tick->is_minor && chart->is_small)
            continue;
        html(page, "<text x=\"%.1f%%\" y=\"%d\"", 100 * period_share(&report->period, tick->at),
             plot->top + plot->height + TIME_LABEL_HEIGHT - 4);
        if (tick->is_minor)
            html(page, " class=\"minor\"");
        html(page, ">%s</text>", tick->label);
    }
    html(page, "</g>");
}

/* Where a step of a curve lies, counted from the top. Both are UNKNOWN if nothing is known. */
typedef struct {
    int high, low;
} Step;

static int y_of(const Plot *plot, double value) {
    return isnan(value) ? UNKNOWN : (int)lround(CURVE_HEIGHT * (1 - value / plot->ceiling));
}

static Step step_at(const Plot *plot, const Series *series, size_t column) {
    double highest = NAN, lowest = NAN;
    for (size_t i = column; i < column + plot->stride && i < PERIOD_COLUMNS; i++) {
        if (series->is_known[i]) {
            highest = fmax(highest, series->highest[i]);
            lowest = fmin(lowest, series->lowest[i]);
        }
    }
    return (Step){y_of(plot, highest), y_of(plot, lowest)};
}

static void write_fill(Html *page, const Plot *plot, const Series *series) {
    html(page, "<path class=\"fill\" d=\"M0 %d", CURVE_HEIGHT);
    int previous = UNKNOWN;
    for (size_t x = 0; x <= PERIOD_COLUMNS; x += plot->stride) {
        int y = step_at(plot, series, x).high;
        if (y != previous)
            html(page, "H%zuV%d", x, y == UNKNOWN ? CURVE_HEIGHT : y);
        previous = y;
    }
    html(page, "\"/>");
}

/* It follows the highs, with a spike down to any low that would not show otherwise. Where nothing
 * is known it just ends, so as not to read as a fall. */
static void write_line(Html *page, const Plot *plot, const Series *series) {
    html(page, "<path class=\"line\" d=\"");
    int previous = UNKNOWN;
    for (size_t x = 0; x <= PERIOD_COLUMNS; x += plot->stride) {
        Step step = step_at(plot, series, x), next = step_at(plot, series, x + plot->stride);
        bool dips = step.low > MAX(step.high, MAX(previous, next.high));
        if (step.high == previous && !dips)
            continue;
        if (previous == UNKNOWN)
            html(page, "M%zu %d", x, step.high);
        else
            html(page, "H%zu", x);
        if (dips)
            html(page, "V%d", step.low);
        if (dips || (previous != UNKNOWN && step.high != UNKNOWN))
            html(page, "V%d", step.high);
        previous = step.high;
    }
    html(page, "\"/>");
}

static void write_curves(Html *page, const Chart *chart, const Plot *plot) {
    html(page,
         "<svg y=\"%d\" height=\"%d\"><use href=\"#unknown\"/></svg><svg class=\"curves\" y=\"%d\" "
         "height=\"%d\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">",
         plot->top, plot->height, plot->top, plot->height, PERIOD_COLUMNS, CURVE_HEIGHT);
    for (size_t i = 0; i < COUNT_OF(chart->curves) && chart->curves[i].series; i++) {
        const Curve *curve = &chart->curves[i];
        html(page, "<g class=\"%s\">", STYLE_CLASSES[curve->style]);
        if (curve->style != CURVE_DASHED && curve->style != CURVE_BESIDE)
            write_fill(page, plot, curve->series);
        if (curve->style != CURVE_ALERT) /* or it would draw the eye to zero */
            write_line(page, plot, curve->series);
        html(page, "</g>");
    }
    html(page, "</svg>");
}

/* The chart's description for screen readers. */
static void write_description(Report *report, const Chart *chart) {
    html(report->page, "%s.", chart->title);
    for (size_t i = 0; i < COUNT_OF(chart->curves) && chart->curves[i].series; i++) {
        const Curve *curve = &chart->curves[i];
        if (curve->series->peak_at)
            html(report->page, " %s: at most %s, at %s.", curve->label,
                 (chart->is_money ? words_money : words_number)(report->arena, curve->series->peak /
                                                                                   unit_of(chart)),
                 words_time(report->arena, curve->series->peak_at));
    }
}

void chart_write_drawing(Report *report, const Chart *chart) {
    Plot plot = lay_out(chart);
    html(report->page, "<svg class=\"chart\" height=\"%d\" role=\"group\" aria-label=\"",
         plot.top + plot.height + TIME_LABEL_HEIGHT);
    write_description(report, chart);
    html(report->page, "\">");
    write_axes(report, chart, &plot);
    write_curves(report->page, chart, &plot);
    marks_write(report, chart->decisions, chart->is_small);
    html(report->page, "</svg>");
}

static void write_key(Html *page, const char *class, const char *label) {
    html(page,
         "<li><svg class=\"key %s\" aria-hidden=\"true\"><path class=\"fill\" d=\"M0 1h18v11H0z\"/>"
         "<path class=\"line\" d=\"M0 1h18\"/></svg>%s</li>",
         class, label);
}

static void write_legend(Report *report, const Chart *chart) {
    Html *page = report->page;
    html(page, "<ul class=\"legend\">");
    for (size_t i = 0; i < COUNT_OF(chart->curves) && chart->curves[i].series; i++)
        write_key(page, STYLE_CLASSES[chart->curves[i].style], chart->curves[i].label);
    bool is_drawn[MARK_SORTS] = {0};
    FOR_EACH (TimelineDecision *, decision, chart->decisions)
        is_drawn[marks_sort_of(*decision)] = true;
    for (MarkSort sort = 0; sort < MARK_SORTS; sort++) {
        if (!is_drawn[sort])
            continue;
        html(page, "<li>");
        marks_write_icon(report, sort);
        html(page, "%s</li>", marks_label(sort));
    }
    if (report->period.gaps.count)
        write_key(page, "gap", "No passes");
    if (report->period.unpruned.first)
        write_key(page, "pruned", "Pruned");
    html(page, "</ul>");
}

void chart_write(Report *report, const Chart *chart) {
    html(report->page, "<figure class=\"card\"><figcaption><h3>%s</h3>", chart->title);
    write_legend(report, chart);
    html(report->page, "</figcaption>");
    chart_write_drawing(report, chart);
    html(report->page, "</figure>\n");
}
