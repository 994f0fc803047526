/* Counts of samples, in bins whose bounds are the same for every histogram, so that merging loses
 * nothing. A sample is rounded up to seven significant bits: 1000 stays, and 1001 becomes 1008. So
 * a quantile is never below the exact one, and less than 1.6% above. A zeroed Histogram is
 * empty. */
#pragma once

#include "base/json.h"

typedef struct {
    int64_t bound, samples;
} Bin;

typedef struct {
    LIST(Bin) bins; /* the smallest first */
    int64_t samples;
} Histogram;

enum {
    DEFAULT_PERCENTILE = 80,
    ENOUGH_SAMPLES = 10
};

/* The value is from 0 to LARGEST_AMOUNT. */
void histogram_add(Histogram *histogram, Arena *arena, int64_t value, int64_t samples);
void histogram_merge(Histogram *histogram, Arena *arena, const Histogram *other);

/* The least bound that this share of the samples do not exceed; 0 if there are none. */
int64_t histogram_percentile(const Histogram *histogram, double percent);

/* The same, but the peak while there are too few samples for a percentile. */
int64_t histogram_usage(const Histogram *histogram, double percent);

/* As JSON: {"1000": 57, "1008": 3}. The second adds to the histogram, and frees `bins`. */
const char *histogram_to_text(const Histogram *histogram, Arena *arena);
void histogram_merge_json(Histogram *histogram, Arena *arena, json_t *bins);
