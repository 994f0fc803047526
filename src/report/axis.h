/* Where a chart's ticks go: at amounts and times that are round to a person. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

/* From 0 to steps × step. */
typedef struct {
    double step;
    int steps;
} AmountAxis;

/* Reaches `peak` in at most `most_steps` whole steps. */
AmountAxis axis_for_amounts(double peak, int most_steps);

/* At most five characters: "250", "12.5k". */
const char *axis_amount_label(Arena *arena, double amount);

typedef struct {
    int64_t at;
    const char *label; /* "06:00", or "2 Mar" at midnight */
    bool is_minor;     /* every other one of many, which a narrow chart leaves out */
} TimeTick;
typedef LIST(TimeTick) TimeTicks;

TimeTicks axis_for_times(Arena *arena, int64_t start, int64_t end);
