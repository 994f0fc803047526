#include "report/axis.h"

#include <math.h>
#include <time.h>

enum {
    MINUTE = 60,
    DAY = 24 * 60 * MINUTE,
    MOST_TIME_STEPS = 9,
    MOST_NARROW_TICKS = 5
};

AmountAxis axis_for_amounts(double peak, int most_steps) {
    static const double ROUND[] = {1, 2, 5, 10};
    double least = fmax(1, peak / most_steps), power = pow(10, floor(log10(least)));
    size_t i = 0;
    while (i + 1 < COUNT_OF(ROUND) && ROUND[i] * power < least)
        i++;
    double step = ROUND[i] * power;
    return (AmountAxis){step, (int)fmax(1, ceil(peak / step))};
}

const char *axis_amount_label(Arena *arena, double amount) {
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t i = 0;
    for (; amount >= 1000 && i + 1 < COUNT_OF(PREFIXES); i++)
        amount /= 1000;
    return arena_format(arena, "%.3g%s", amount, PREFIXES[i]);
}

/* A divisor of a day, or whole days. */
static int64_t time_step(int64_t length) {
    static const int64_t ROUND_MINUTES[] = {1, 2, 5, 15, 30, 60, 120, 180, 360, 720};
    for (size_t i = 0; i < COUNT_OF(ROUND_MINUTES); i++)
        if (length <= ROUND_MINUTES[i] * MINUTE * MOST_TIME_STEPS)
            return ROUND_MINUTES[i] * MINUTE;
    int64_t days = (length - 1) / MOST_TIME_STEPS / DAY + 1;
    return days * DAY;
}

static const char *time_label(Arena *arena, int64_t at, int64_t step) {
    struct tm parts = {0};
    char month[8] = "";
    gmtime_r(&(time_t){at}, &parts);
    strftime(month, sizeof month, "%b", &parts);
    if (step / DAY > 31)
        return arena_format(arena, "%s %d", month, 1900 + parts.tm_year);
    if (at % DAY == 0)
        return arena_format(arena, "%d %s", parts.tm_mday, month);
    return arena_format(arena, "%02d:%02d", parts.tm_hour, parts.tm_min);
}

TimeTicks axis_for_times(Arena *arena, int64_t start, int64_t end) {
    TimeTicks ticks = {0};
    int64_t step = time_step(end - start), unit = MIN(step, DAY);
    for (int64_t at = (start + unit - 1) / unit * unit; at <= end; at += step) {
        /* Counted from a midnight, so that the dates are among the ticks that always show. */
        int64_t number = step < DAY ? at / step : (int64_t)ticks.count;
        LIST_PUSH(arena, ticks, (TimeTick){at, time_label(arena, at, step), number % 2 != 0});
    }
    FOR_EACH (TimeTick, tick, ticks)
        tick->is_minor &= ticks.count > MOST_NARROW_TICKS;
    return ticks;
}
