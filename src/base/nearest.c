#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_COMPARED = 320, /* a namespace and a name */
    EDIT = 16,              /* what one wrong letter costs */
};

/* Letters before or after what was typed cost a sixteenth of an edit, so that "checkout" is near to
 * "shop/checkout-5f7d-x2x". */
static size_t distance(const char *typed, const char *name) {
    size_t length = strnlen(typed, LONGEST_COMPARED), costs[LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= length; i++)
        costs[i] = i * EDIT;
    for (size_t at = 0; name[at] && at < LONGEST_COMPARED; at++) {
        size_t diagonal = costs[0]++;
        int letter = tolower((unsigned char)name[at]);
        for (size_t i = 1; i <= length; i++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)typed[i - 1]) == letter ? 0 : EDIT);
            size_t skipped = costs[i] + (i == length ? 1 : EDIT);
            diagonal = costs[i];
            costs[i] = MIN(MIN(replaced, skipped), costs[i - 1] + EDIT);
        }
    }
    return costs[length];
}

bool nearest_is_slip(const char *typed, const char *name) {
    return strlen(name) > 4 &&
           MAX(distance(typed, name), distance(name, typed)) <= 2 * (size_t)EDIT;
}

void nearest_offer(Nearest *nearest, const char *name) {
    size_t cost = distance(nearest->typed, name), place = 0;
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
