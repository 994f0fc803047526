#include "rightsize/histogram.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "rightsize/resource.h"

enum {
    SIGNIFICANT_BITS = 7
};

static int64_t bound_of(int64_t value) {
    int64_t width = 1;
    while (value >= width << SIGNIFICANT_BITS)
        width *= 2;
    return (value + width - 1) / width * width;
}

static size_t place_of(const Histogram *histogram, int64_t bound) {
    size_t low = 0, high = histogram->bins.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (histogram->bins.items[middle].bound < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void histogram_add(Histogram *histogram, Arena *arena, int64_t value, int64_t samples) {
    const Bin empty = {bound_of(value), 0};
    size_t place = place_of(histogram, empty.bound), count = histogram->bins.count;
    if (place == count || histogram->bins.items[place].bound != empty.bound) {
        LIST_PUSH(arena, histogram->bins, empty);
        Bin *bin = &histogram->bins.items[place];
        memmove(bin + 1, bin, (count - place) * sizeof *bin);
        *bin = empty;
    }
    histogram->bins.items[place].samples += samples;
    histogram->samples += samples;
}

void histogram_merge(Histogram *histogram, Arena *arena, const Histogram *other) {
    FOR_EACH (const Bin, bin, other->bins)
        histogram_add(histogram, arena, bin->bound, bin->samples);
}

int64_t histogram_percentile(const Histogram *histogram, double percent) {
    int64_t rank = (int64_t)ceil(percent * (double)histogram->samples / 100), bound = 0;
    FOR_EACH (const Bin, bin, histogram->bins) {
        bound = bin->bound;
        rank -= bin->samples;
        if (rank <= 0)
            break;
    }
    return bound;
}

int64_t histogram_usage(const Histogram *histogram, double percent) {
    return histogram_percentile(histogram, histogram->samples < ENOUGH_SAMPLES ? 100 : percent);
}

const char *histogram_to_text(const Histogram *histogram, Arena *arena) {
    json_t *bins = json_object();
    FOR_EACH (const Bin, bin, histogram->bins)
        json_put_integer(bins, arena_format(arena, "%" PRId64, bin->bound), bin->samples);
    const char *text = json_canonical(arena, bins);
    json_decref(bins);
    return text;
}

void histogram_merge_json(Histogram *histogram, Arena *arena, json_t *bins) {
    const char *key;
    json_t *count;
    json_object_foreach (bins, key, count) {
        int64_t bound, samples = json_integer_value(count);
        if (text_to_integer(key, &bound) && 0 <= bound && bound <= LARGEST_AMOUNT && 0 < samples &&
            samples <= LARGEST_AMOUNT)
            histogram_add(histogram, arena, bound, samples);
    }
    json_decref(bins);
}
