/* Durations follow Go's grammar and times RFC 3339, both survive being printed, and the readers of
 * what people type agree with the strict ones. */
#include <string.h>

#include "base/human_time.h"
#include "fuzz.h"

static const int64_t NOW = 1772366400, BILLION = 1000000000;

static Pattern term = {"^([0-9]*)(\\.([0-9]*))?(ns|us|µs|μs|ms|s|m|h)"};

static Pattern rfc_3339 = {"^[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])[Tt]"
                           "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\\.[0-9]+)?"
                           "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$"};

static int64_t nanoseconds_in(const char *unit) {
    if (!unit[1])
        return BILLION * (*unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1);
    return *unit == 'n' ? 1 : *unit == 'm' ? 1000000 : 1000;
}

/* A term may have a fraction of a nanosecond, so the sum is known to lie between two bounds. */
typedef struct {
    bool is_duration;
    __int128 least, most;
} Sum;

static Sum sum_terms(Arena *arena, const char *text) {
    text += *text == '+';
    Sum sum = {*text != '\0'};
    for (const char *rest = text_equal(text, "0") ? "" : text; *rest;) {
        const Texts parts = pattern_match(&term, arena, rest);
        if (!parts.count || !(*parts.items[1] || *parts.items[3]))
            return (Sum){false};
        const char *fraction = parts.items[3];
        int64_t unit = nanoseconds_in(parts.items[4]), carry = 0;
        bool is_exact = true;
        for (size_t i = strlen(fraction); i--; carry /= 10) {
            carry += (fraction[i] - '0') * unit;
            is_exact &= carry % 10 == 0;
        }
        const __int128 amount = (__int128)strtoull(parts.items[1], NULL, 10) * unit + carry;
        sum.least += amount;
        sum.most += amount + !is_exact;
        rest += strlen(parts.items[0]);
    }
    return sum;
}

static void check_duration(Sample sample) {
    const Sum sum = sum_terms(sample.arena, sample.text);
    int64_t seconds, again;
    if (!clock_parse_duration(sample.text, &seconds)) {
        assert(!sum.is_duration || sum.most > INT64_MAX / BILLION * BILLION);
        return;
    }
    assert(sum.is_duration);
    assert((__int128)seconds * BILLION >= sum.least &&
           (__int128)(seconds - 1) * BILLION < sum.most);
    assert(clock_parse_duration(clock_format_duration(sample.arena, seconds), &again));
    assert(again == seconds);
    assert(human_duration_parse(sample.text, &again) && again == seconds);
}

static void check_time(Sample sample) {
    bool is_plain = pattern_match(&rfc_3339, sample.arena, sample.text).count;
    int64_t time, again;
    Error error;
    if (!clock_parse_time(sample.text, &time)) {
        assert(!is_plain);
        return;
    }
    /* An offset can carry the first and the last day into a year that has not four digits. */
    const char *printed = clock_format_time(sample.arena, time);
    if (strlen(printed) == strlen("2026-03-01T12:00:00Z"))
        assert(clock_parse_time(printed, &again) && again == time);
    if (is_plain && time > 24 * INT64_C(3600))
        assert(human_time_parse(sample.text, NOW, &again, &error) && again == time);
}

static void check_human_time(Sample sample) {
    int64_t value;
    Error error;
    if (human_duration_parse(sample.text, &value))
        assert(value >= 0 && *human_duration_format(sample.arena, value));
    if (human_time_parse(sample.text, NOW, &value, &error))
        assert(value > 0 && *clock_format_time(sample.arena, value));
    else
        assert(error.kind == ERROR_INPUT);
}

void fuzz_durations(Sample sample) {
    check_duration(sample);
    check_time(sample);
    check_human_time(sample);
}
