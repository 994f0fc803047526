#include "store/costs/caveats.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_GROUPS_NAMED = 10,
    MOST_STRETCHES_NAMED = 3
};

static const char *list_of(Arena *arena, Texts named, size_t count) {
    const char *list = texts_join(arena, named, ", ");
    return count > named.count ? arena_format(arena, "%s and %zu more", list, count - named.count)
                               : list;
}

static const char *describe_unpriced(Bill *bill) {
    Arena *arena = &bill->ledger.arena;
    Texts groups = {0};
    LEDGER_FOR_EACH (Account, group, ledger_dimension(&bill->ledger, DIMENSION_NODES)->accounts)
        if (group->spend.unpriced_seconds > 0)
            LIST_PUSH(arena, groups, group->name);
    if (!groups.count)
        return NULL;
    texts_sort(groups);
    const Texts named = {groups.items, MIN(groups.count, MOST_GROUPS_NAMED)};
    return arena_format(arena, "%.2f node-hours had no price, and are left out: %s",
                        ceil(bill->whole.unpriced_seconds / 36 - 1e-6) / 100,
                        list_of(arena, named, groups.count));
}

static int compare_longest_first(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    const int64_t longer_by = (b->end - b->start) - (a->end - a->start);
    return longer_by ? COMPARE(longer_by, 0) : COMPARE(a->start, b->start);
}

static const char *from_to(Arena *arena, Stretch stretch) {
    return arena_format(arena, "%s to %s", clock_format_time(arena, stretch.start),
                        clock_format_time(arena, stretch.end));
}

static const char *describe_stretches(Arena *arena, Stretches stretches, const char *what) {
    if (!stretches.count)
        return NULL;
    LIST_SORT(stretches, compare_longest_first);
    Texts named = {0};
    int64_t seconds = 0;
    FOR_EACH (const Stretch, stretch, stretches) {
        seconds += stretch->end - stretch->start;
        if (named.count < MOST_STRETCHES_NAMED)
            LIST_PUSH(arena, named, from_to(arena, *stretch));
    }
    return arena_format(arena, "%s for %s, which is left out: %s", what,
                        clock_format_duration(arena, seconds),
                        list_of(arena, named, stretches.count));
}

Caveats caveats_of(Bill *bill) {
    Arena *arena = &bill->ledger.arena;
    const Stretch asked = bill->asked, period = bill->period;
    Caveats caveats = {describe_unpriced(bill),
                       describe_stretches(arena, bill->gaps, "No pass ran"),
                       describe_stretches(arena, bill->unrecorded, "No cost is on record")};
    if ((asked.start && asked.start < period.start) || asked.end > period.end)
        caveats.beyond =
            arena_format(arena, "The file covers only %s", from_to(arena, bill->recorded));
    if (period.start < asked.start || (asked.end && asked.end < period.end))
        caveats.widened = arena_format(arena, "A pruned day counts whole, so this is for %s",
                                       from_to(arena, period));
    return caveats;
}
