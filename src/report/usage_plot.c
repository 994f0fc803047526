#include "report/usage_plot.h"

#include <math.h>

enum {
    HEIGHT = 32 /* in pixels */
};

/* So that the furthest mark is not lost in the edge. */
static const double HEADROOM = 1.04;

UsagePlot usage_plot_start(double declared, double recommended, double peak) {
    return (UsagePlot){declared, recommended,
                       HEADROOM * fmax(fmax(declared, recommended), fmax(peak, 1))};
}

void usage_plot_add(UsagePlot *plot, double amount, double samples) {
    double bar = USAGE_PLOT_BARS * amount / plot->ceiling;
    plot->samples[(size_t)fmin(fmax(bar, 0), USAGE_PLOT_BARS - 1)] += samples;
}

/* Heights are rounded up, so that one sample in a million still shows. */
static void write_bars(Html *page, const UsagePlot *plot) {
    double tallest = 1;
    for (size_t i = 0; i < USAGE_PLOT_BARS; i++)
        tallest = fmax(tallest, plot->samples[i]);
    html(page, "<path class=\"samples\" d=\"M0 %d", HEIGHT);
    int previous = 0;
    for (size_t i = 0; i <= USAGE_PLOT_BARS; i++) {
        int height = i < USAGE_PLOT_BARS ? (int)ceil(HEIGHT * plot->samples[i] / tallest) : 0;
        if (height != previous)
            html(page, "H%zuV%d", i, HEIGHT - height);
        previous = height;
    }
    html(page, "\"/>");
}

static void write_mark(Html *page, const UsagePlot *plot, const char *class, double amount) {
    html(page, "<path class=\"%s\" d=\"M%.2f 0V%d\"/>", class,
         USAGE_PLOT_BARS * amount / plot->ceiling, HEIGHT);
}

void usage_plot_write(Html *page, const UsagePlot *plot) {
    html(page,
         "<svg class=\"histogram\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
         "aria-hidden=\"true\">",
         USAGE_PLOT_BARS, HEIGHT);
    write_bars(page, plot);
    write_mark(page, plot, "recommended", plot->recommended);
    if (plot->declared > 0)
        write_mark(page, plot, "declared", plot->declared);
    html(page, "</svg>");
}

static void write_key(Html *page, const char *class, const char *outline, const char *label) {
    html(page,
         "<li><svg class=\"icon\" aria-hidden=\"true\"><path class=\"%s\" d=\"%s\"/></svg>%s</li>",
         class, outline, label);
}

void usage_plot_write_legend(Html *page) {
    html(page, "<ul class=\"legend\">");
    write_key(page, "samples", "M0 12V7h4V0h4v4h4v8", "Samples, by amount from zero");
    write_key(page, "declared", "M6-1v14", "Declared request");
    write_key(page, "recommended", "M6-1v14", "Recommended");
    html(page, "</ul>\n");
}
