#include "report/series.h"

void series_hold(Series *series, const Period *period, PassRange range, double value) {
    if (range.first == range.end)
        return;
    const PeriodPass *first = &period->passes.items[range.first];
    size_t last_column = period_last_column(period, &period->passes.items[range.end - 1]);
    for (size_t i = period_column(period, first->start, PERIOD_COLUMNS); i <= last_column; i++) {
        series->lowest[i] = series->is_known[i] ? MIN(series->lowest[i], value) : value;
        series->is_known[i] = period->column_has_pass[i];
        series->highest[i] = MAX(series->highest[i], value);
    }
    if (!series->peak_at || value > series->peak) {
        series->peak = value;
        series->peak_at = first->start;
    }
    series->seconds += value * (double)period_seconds(period, range);
}

Tally tally_start(Arena *arena, const Period *period) {
    return (Tally){ARENA_ARRAY(arena, double, period->passes.count + 1)};
}

void tally_add(Tally tally, PassRange range, double value) {
    if (range.first == range.end)
        return;
    tally.changes[range.first] += value;
    tally.changes[range.end] -= value;
}

Series *tally_finish(Tally tally, Arena *arena, const Period *period, PassRange known) {
    Series *series = ARENA_NEW(arena, Series);
    double sum = 0;
    for (size_t i = 0; i < known.end; i++) {
        sum += tally.changes[i];
        if (i >= known.first)
            series_hold(series, period, (PassRange){i, i + 1}, MAX(sum, 0));
    }
    return series;
}
