/* A small histogram of how much a container used, against what it declares and what it should. */
#pragma once

#include "report/html.h"

enum {
    USAGE_PLOT_BARS = 50
};

typedef struct {
    double declared; /* 0 for none */
    double recommended;
    double ceiling; /* the amount at the right edge; the left is 0 */
    double samples[USAGE_PLOT_BARS];
} UsagePlot;

/* An empty one, wide enough for all three amounts. */
UsagePlot usage_plot_start(double declared, double recommended, double peak);
void usage_plot_add(UsagePlot *plot, double amount, double samples);

/* It is decoration: write the figures beside it. */
void usage_plot_write(Html *page, const UsagePlot *plot);
void usage_plot_write_legend(Html *page);
