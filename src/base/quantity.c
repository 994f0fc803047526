/* A quantity is held as decimal digits and a power of ten, so no step rounds but the last.
 * "1.5Ki" in thousandths: digits 15, exponent -1; times 1024 is 15360; exponent -1 + 3 gives
 * 1536000. */
#include "base/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    /* No result depends on more digits than this: 19 before the point, and 63 after it for Ei in
     * thousandths. Of further ones it only matters whether all are 0. */
    SIGNIFICANT_DIGITS = 90,
    BINARY_SUFFIX_DIGITS = 19, /* Ei, the largest, is 1152921504606846976 */
};

typedef struct {
    unsigned char digits[SIGNIFICANT_DIGITS + BINARY_SUFFIX_DIGITS]; /* least significant first */
    int count;
    int64_t exponent;
} Decimal;

static const char BINARY_PREFIXES[] = "KMGTPE";

/* Returns the suffix, or NULL if there is no number. The API server takes any number of digits. */
static const char *read_number(const char *text, Decimal *number) {
    const char *point = text + strspn(text, "0123456789");
    const char *end = *point == '.' ? point + 1 + strspn(point + 1, "0123456789") : point;
    const char *first = MIN(text + strspn(text, "0."), end);
    const char *cut = first + MIN(end - first, SIGNIFICANT_DIGITS);
    for (ptrdiff_t i = cut - first - 1; i >= 0; i--)
        if (first[i] != '.')
            number->digits[number->count++] = (unsigned char)(first[i] - '0');
    if (cut + strspn(cut, "0.") < end)
        number->digits[0] |= 1;
    number->exponent = point - cut + (cut > point);
    return end - text > (*point == '.') ? end : NULL;
}

static void multiply_by_1024(Decimal *number) {
    int carry = 0;
    for (int i = 0; i < number->count || carry; i++) {
        carry += number->digits[i] * 1024;
        number->digits[i] = (unsigned char)(carry % 10);
        number->count = MAX(number->count, i + 1);
        carry /= 10;
    }
}

static bool apply_suffix(const char *suffix, Decimal *number) {
    static const char DECIMAL_PREFIXES[] = "num kMGTPE"; /* from 10^-9, in steps of 10^3 */
    if (!*suffix)
        return true;
    const char *decimal = strchr(DECIMAL_PREFIXES, *suffix);
    if (decimal && *decimal != ' ' && !suffix[1]) {
        number->exponent += 3 * (decimal - DECIMAL_PREFIXES) - 9;
        return true;
    }
    const char *binary = strchr(BINARY_PREFIXES, *suffix);
    if (binary && text_equal(suffix + 1, "i")) {
        for (const char *prefix = BINARY_PREFIXES; prefix <= binary; prefix++)
            multiply_by_1024(number);
        return true;
    }
    int64_t exponent;
    if (tolower((unsigned char)*suffix) != 'e' || !text_to_integer(suffix + 1, &exponent))
        return false;
    number->exponent += MAX(INT32_MIN, MIN(exponent, INT32_MAX));
    return true;
}

static int64_t round_up(const Decimal *number) {
    int64_t whole = 0;
    bool has_fraction = false;
    for (int64_t i = number->count - 1; number->count && i >= MIN(0, -number->exponent); i--) {
        int digit = i >= 0 ? number->digits[i] : 0;
        if (i + number->exponent < 0)
            has_fraction |= digit != 0;
        else if (whole > (INT64_MAX - digit) / 10)
            return INT64_MAX;
        else
            whole = 10 * whole + digit;
    }
    return quantity_add(whole, has_fraction);
}

bool quantity_parse(const char *text, QuantityScale scale, int64_t *value) {
    bool negative = *text == '-';
    Decimal number = {0};
    const char *suffix = read_number(text + (negative || *text == '+'), &number);
    if (!suffix || !apply_suffix(suffix, &number))
        return false;
    number.exponent += scale;
    *value = negative ? -round_up(&number) : round_up(&number);
    return true;
}

bool quantity_parse_floor(const char *text, QuantityScale scale, int64_t *value) {
    int64_t thousandths;
    if (!quantity_parse(text, scale, value))
        return false;
    if (scale == QUANTITY_UNITS && quantity_parse(text, QUANTITY_THOUSANDTHS, &thousandths) &&
        thousandths < INT64_MAX)
        *value = thousandths / 1000;
    return true;
}

QuantityScale quantity_scale_of(const char *resource) {
    return text_equal(resource, "cpu") ? QUANTITY_THOUSANDTHS : QUANTITY_UNITS;
}

int64_t quantity_add(int64_t a, int64_t b) {
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static bool is_counted_in_bytes(const char *resource) {
    return text_equal(resource, "memory") || text_ends_with(resource, "storage") ||
           text_starts_with(resource, "hugepages-");
}

const char *quantity_format(Arena *arena, const char *resource, int64_t amount) {
    if (quantity_scale_of(resource) == QUANTITY_THOUSANDTHS)
        return amount % 1000 ? arena_format(arena, "%" PRId64 "m", amount)
                             : arena_format(arena, "%" PRId64, amount / 1000);
    int power = 0;
    for (; is_counted_in_bytes(resource) && amount && amount % 1024 == 0; power++)
        amount /= 1024;
    return power ? arena_format(arena, "%" PRId64 "%ci", amount, BINARY_PREFIXES[power - 1])
                 : arena_format(arena, "%" PRId64, amount);
}
