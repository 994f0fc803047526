#include "store/costs/folding.h"

#include <string.h>

#include "base/text.h"

enum {
    MANY_NAMES = 200,  /* of workloads, or values of a label: most are then short-lived */
    MOST_NAMES = 1000, /* of namespaces or workloads */
    MOST_LABELS = 64,
    SMALL_PARTS = 1000, /* an amount is small if it is under one of so many parts of the day's */
};

typedef struct {
    double share; /* of what the day's pods requested */
    const char *name;
    const void *item;
} Ranked;
typedef LIST(Ranked) Ranking;

static double share_of(Spend part, Spend whole) {
    const double priced = whole.cost > 0 ? part.cost / whole.cost : 0;
    const double unpriced =
        whole.unpriced_seconds > 0 ? part.unpriced_seconds / whole.unpriced_seconds : 0;
    return MAX(priced, unpriced);
}

static int compare_largest_first(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share) : strcmp(a->name, b->name);
}

static bool is_one_off(const char *workload) {
    return text_starts_with(workload, "Job/") || text_starts_with(workload, "Pod/");
}

/* Once a dimension is folded it stays so, or each later slice of the day would add its names. */
static bool is_crowded(const Dimension *dimension) {
    LEDGER_FOR_EACH (Account, account, dimension->accounts)
        if (text_equal(account->name, NAME_FOLDED) ||
            (is_one_off(account->name) && text_ends_with(account->name, "/*")))
            return true;
    return HASH_COUNT(dimension->accounts) > MANY_NAMES;
}

/* The name under which a small amount of a crowded dimension is kept. */
static const char *name_if_small(Arena *arena, const char *dimension, const char *name) {
    if (text_starts_with(dimension, DIMENSION_LABEL))
        return NAME_FOLDED;
    if (text_equal(dimension, DIMENSION_WORKLOAD) && is_one_off(name))
        return arena_format(arena, "%.*s/*", (int)(strrchr(name, '/') - name), name);
    return name;
}

static void add_amount(json_t *amounts, const char *name, Spend spend) {
    const json_t *before = json_object_get(amounts, name);
    json_object_set_new(
        amounts, name,
        json_pack("[ff]", spend.cost + json_number_value(json_array_get(before, 0)),
                  spend.unpriced_seconds + json_number_value(json_array_get(before, 1))));
}

static json_t *fold_dimension(const Dimension *dimension, Spend whole) {
    Ledger merged = {0};
    const bool folds_small = is_crowded(dimension);
    LEDGER_FOR_EACH (Account, account, dimension->accounts) {
        const bool is_folded = folds_small && share_of(account->spend, whole) * SMALL_PARTS < 1;
        ledger_charge(&merged, dimension->name,
                      is_folded ? name_if_small(&merged.arena, dimension->name, account->name)
                                : account->name,
                      account->spend);
    }
    Ranking ranking = {0};
    LEDGER_FOR_EACH (Account, account, ledger_dimension(&merged, dimension->name)->accounts)
        LIST_PUSH(&merged.arena, ranking,
                  (Ranked){share_of(account->spend, whole), account->name, &account->spend});
    LIST_SORT(ranking, compare_largest_first);

    const bool keeps_all = text_equal(dimension->name, DIMENSION_GROUP) ||
                           text_equal(dimension->name, DIMENSION_NODES);
    json_t *amounts = json_object();
    for (size_t i = 0; i < ranking.count; i++)
        add_amount(amounts, keeps_all || i < MOST_NAMES ? ranking.items[i].name : NAME_FOLDED,
                   *(const Spend *)ranking.items[i].item);
    ledger_clear(&merged);
    return amounts;
}

json_t *folding_apply(Ledger *ledger, bool *has_all_labels) {
    const Spend whole = ledger_dimension(ledger, DIMENSION_GROUP)->sum;
    json_t *amounts = json_object();
    Ranking labels = {0};
    LEDGER_FOR_EACH (Dimension, dimension, ledger->dimensions) {
        if (text_starts_with(dimension->name, DIMENSION_LABEL))
            LIST_PUSH(&ledger->arena, labels,
                      (Ranked){share_of(dimension->sum, whole), dimension->name, dimension});
        else
            json_object_set_new(amounts, dimension->name, fold_dimension(dimension, whole));
    }
    LIST_SORT(labels, compare_largest_first);
    for (size_t i = 0; i < MIN(labels.count, MOST_LABELS); i++)
        json_object_set_new(amounts, labels.items[i].name,
                            fold_dimension(labels.items[i].item, whole));
    *has_all_labels &= labels.count <= MOST_LABELS;
    return amounts;
}
