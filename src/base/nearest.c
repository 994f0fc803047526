#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_COMPARED = 320, /* a namespace and a name */
    EDIT = 16,              /* what one wrong letter costs */
};

/* The cost of an extra letter before or after the typed word, and of two swapped letters. */
typedef struct {
    size_t margin, swap;
} Costs;

/* With AS_PART, "checkout" is near to "shop/checkout-5f7d-x2x". */
static const Costs AS_PART = {1, 2 * (size_t)EDIT}, AS_WHOLE = {EDIT, EDIT};

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t distance(const char *typed, const char *name, Costs costs) {
    size_t length = strnlen(typed, LONGEST_COMPARED), rows[3][LONGEST_COMPARED + 1], at = 0;
    for (size_t i = 0; i <= length; i++)
        rows[0][i] = i * EDIT;
    for (; name[at] && at < LONGEST_COMPARED; at++) {
        const size_t *older = rows[(at + 2) % 3], *last = rows[at % 3];
        size_t *row = rows[(at + 1) % 3];
        row[0] = last[0] + costs.margin;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = last[i - 1] + (same_letter(typed[i - 1], name[at]) ? 0 : EDIT);
            size_t skipped = last[i] + (i == length ? costs.margin : EDIT);
            row[i] = MIN(MIN(replaced, skipped), row[i - 1] + EDIT);
            if (at && i > 1 && same_letter(typed[i - 1], name[at - 1]) &&
                same_letter(typed[i - 2], name[at]))
                row[i] = MIN(row[i], older[i - 2] + costs.swap);
        }
    }
    return rows[at % 3][length];
}

bool nearest_is_typo(const char *typed, const char *name) {
    return strlen(name) > 4 &&
           MAX(distance(typed, name, AS_PART), distance(name, typed, AS_PART)) <= 2 * (size_t)EDIT;
}

static size_t cost_of(const Nearest *nearest, const char *name) {
    size_t as_part = distance(nearest->typed, name, AS_PART);
    if (!nearest->favours_typos)
        return as_part;
    size_t as_whole = distance(nearest->typed, name, AS_WHOLE);
    return MIN(as_whole, as_part + EDIT);
}

void nearest_offer(Nearest *nearest, const char *name) {
    size_t cost = cost_of(nearest, name), place = 0;
    for (; place < nearest->count && nearest->best[place].distance <= cost; place++)
        if (text_equal(nearest->best[place].name, name))
            return;
    if (place == NEAREST_KEPT)
        return;
    nearest->count = MIN(nearest->count + 1, NEAREST_KEPT);
    for (size_t i = nearest->count - 1; i > place; i--)
        nearest->best[i] = nearest->best[i - 1];
    nearest->best[place].name = arena_copy(nearest->arena, name);
    nearest->best[place].distance = cost;
}

const char *nearest_describe(const Nearest *nearest) {
    Texts names = {0};
    for (size_t i = 0; i < nearest->count; i++)
        LIST_PUSH(nearest->arena, names, nearest->best[i].name);
    if (!names.count)
        return "there are none";
    return arena_format(nearest->arena, "the nearest %s %s", names.count == 1 ? "is" : "are",
                        texts_join(nearest->arena, names, ", "));
}
