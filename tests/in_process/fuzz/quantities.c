/* A quantity is what Kubernetes' grammar says it is, and has the value that big integers give. */
#include <openssl/bn.h>
#include <string.h>

#include "base/quantity.h"
#include "fuzz.h"

enum {
    SIGN = 1,
    WHOLE,
    FRACTION = 4,
    SUFFIX,
    BINARY,
    DECIMAL,
    EXPONENT
};

static Pattern grammar = {
    "^([+-]?)([0-9]*)(\\.([0-9]*))?(([KMGTPE])i|([numkMGTPE])|[eE]([+-]?[0-9]+))?$"};

static int64_t power_of_ten(Texts parts) {
    static const char PREFIXES[] = "num kMGTPE";
    const char prefix = *parts.items[DECIMAL];
    int64_t written = strtoll(parts.items[EXPONENT], NULL, 10);
    return prefix ? 3 * (strchr(PREFIXES, prefix) - PREFIXES - 3)
                  : MAX(INT32_MIN, MIN(written, INT32_MAX));
}

static int64_t exact_value(Arena *arena, Texts parts, QuantityScale scale) {
    static const char PREFIXES[] = "KMGTPE";
    const char *digits = arena_format(arena, "%s%s", parts.items[WHOLE], parts.items[FRACTION]);
    BIGNUM *number = NULL;
    BN_dec2bn(&number, digits);
    if (*parts.items[BINARY])
        BN_lshift(number, number,
                  10 * (int)(strchr(PREFIXES, *parts.items[BINARY]) - PREFIXES + 1));

    int64_t power = power_of_ten(parts) + scale - (int64_t)strlen(parts.items[FRACTION]);
    bool has_fraction = false;
    for (; power > 0 && !BN_is_zero(number) && BN_num_bits(number) < 64; power--)
        BN_mul_word(number, 10);
    for (; power < 0 && !BN_is_zero(number); power++)
        has_fraction |= BN_div_word(number, 10) != 0;
    BN_add_word(number, has_fraction);
    int64_t value = BN_num_bits(number) < 64 ? (int64_t)BN_get_word(number) : INT64_MAX;
    BN_free(number);
    return *parts.items[SIGN] == '-' ? -value : value;
}

void fuzz_quantities(Sample sample) {
    static const char *const RESOURCES[] = {"cpu", "memory", "pods"};
    const Texts parts = pattern_match(&grammar, sample.arena, sample.text);
    bool is_quantity = parts.count && (*parts.items[WHOLE] || *parts.items[FRACTION]) &&
                       text_to_integer(text_or(parts.items[EXPONENT], "0"), &(int64_t){0});
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++) {
        const QuantityScale scale = quantity_scale_of(RESOURCES[i]);
        int64_t amount, again;
        assert(quantity_parse(sample.text, scale, &amount) == is_quantity);
        if (!is_quantity)
            return;
        assert(amount == exact_value(sample.arena, parts, scale));
        assert(quantity_parse(quantity_format(sample.arena, RESOURCES[i], amount), scale, &again));
        assert(again == amount);
    }
}
