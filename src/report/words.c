#include "report/words.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

const char *words_number(Arena *arena, double amount) {
    if (amount > 0 && amount < 0.05)
        return "< 0.1";
    if (amount < 100)
        return arena_format(arena, "%g", round(10 * amount) / 10);
    const char *digits = arena_format(arena, "%.0f", amount);
    size_t length = strlen(digits);
    char *grouped = arena_alloc(arena, 2 * length, 1), *out = grouped;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return grouped;
}

const char *words_count(Arena *arena, int64_t count, const char *noun) {
    const char *ending = count != 1 && text_ends_with(noun, "s") ? "es" : text_plural(count);
    return arena_format(arena, "%s %s%s", words_number(arena, (double)count), noun, ending);
}

const char *words_hours(Arena *arena, double seconds) {
    return words_number(arena, seconds / 3600);
}

const char *words_time(Arena *arena, int64_t time) {
    struct tm parts = {0};
    char text[32] = "";
    gmtime_r(&(time_t){time}, &parts);
    strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts);
    return arena_copy(arena, text);
}

const char *words_for_reason(const char *code) {
    static const struct {
        const char *code, *meaning;
    } REASONS[] = {
#define SECTION(title)
#define REASON(constant, code, meaning) {code, meaning},
#include "model/reasons.def"
#undef SECTION
#undef REASON
    };
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (text_equal(REASONS[i].code, code))
            return REASONS[i].meaning;
    return NULL;
}
