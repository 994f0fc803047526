#include "model/selector_index.h"

/* Symbols are numbered from 1 here, and 0 is any namespace, or no label. */
typedef struct {
    size_t namespace, key, value, position;
} Entry;

struct SelectorIndex {
    Arena *arena;
    LIST(Entry) entries; /* sorted */
    Positions found;
};

static size_t number_of(const Symbol *symbol) {
    return symbol ? symbol->index + 1 : 0;
}

static int compare_keys(const Entry *a, const Entry *b) {
    if (a->namespace != b->namespace)
        return COMPARE(a->namespace, b->namespace);
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->value, b->value);
}

static int compare_entries(const void *left, const void *right) {
    return compare_keys(left, right);
}

static int compare_positions(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* How many selectors ask for each value, by symbol. */
static const size_t *count_mentions(Arena *arena, const IndexedSelector *selectors, size_t count) {
    LIST(size_t) mentions = {0};
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (const Requirement, requirement, selectors[i].selector.requirements) {
            FOR_EACH (const Symbol *, value, requirement->values) {
                while (mentions.count <= (*value)->index)
                    LIST_PUSH(arena, mentions, 0);
                mentions.items[(*value)->index]++;
            }
        }
    }
    return mentions.items;
}

/* Of app=web and env=prod, the label that fewer selectors name tells more. NULL if it needs none.
 */
static const Requirement *find_rarest(Selector selector, const size_t *mentions) {
    const Requirement *rarest = NULL;
    size_t fewest = SIZE_MAX;
    FOR_EACH (const Requirement, requirement, selector.requirements) {
        size_t total = 0;
        FOR_EACH (const Symbol *, value, requirement->values)
            total += mentions[(*value)->index];
        if (requirement->comparison == OPERATOR_IN && total < fewest) {
            rarest = requirement;
            fewest = total;
        }
    }
    return rarest;
}

static void file_under(SelectorIndex *index, const Symbol *namespace, const Requirement *label,
                       size_t position) {
    if (!label)
        LIST_PUSH(index->arena, index->entries,
                  (Entry){number_of(namespace), .position = position});
    else
        FOR_EACH (const Symbol *, value, label->values)
            LIST_PUSH(
                index->arena, index->entries,
                (Entry){number_of(namespace), number_of(label->key), number_of(*value), position});
}

SelectorIndex *selector_index_build(Arena *arena, const IndexedSelector *selectors, size_t count) {
    SelectorIndex *index = ARENA_NEW(arena, SelectorIndex);
    index->arena = arena;
    Arena scratch = {0};
    const size_t *mentions = count_mentions(&scratch, selectors, count);
    for (size_t i = 0; i < count; i++) {
        if (!selectors[i].selector.is_set)
            continue;
        const Requirement *label = find_rarest(selectors[i].selector, mentions);
        if (!selectors[i].namespace_count)
            file_under(index, NULL, label, i);
        for (size_t j = 0; j < selectors[i].namespace_count; j++)
            file_under(index, selectors[i].namespaces[j], label, i);
    }
    arena_free(&scratch);
    LIST_SORT(index->entries, compare_entries);
    return index;
}

static void collect(SelectorIndex *index, Entry wanted) {
    const Entry *entries = index->entries.items;
    size_t first = 0, end = index->entries.count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (compare_keys(&entries[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < index->entries.count && !compare_keys(&entries[first], &wanted); first++)
        LIST_PUSH(index->arena, index->found, entries[first].position);
}

Positions selector_index_find(SelectorIndex *index, const Shape *shape) {
    const size_t namespaces[] = {0, number_of(shape->namespace)};
    Positions *found = &index->found;
    found->count = 0;
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        collect(index, (Entry){namespaces[i]});
        FOR_EACH (const Label, label, shape->labels)
            collect(index, (Entry){namespaces[i], number_of(label->key), number_of(label->value)});
    }
    /* A selector that repeats a value or a namespace is filed twice. */
    LIST_SORT(*found, compare_positions);
    size_t distinct = 0;
    for (size_t i = 0; i < found->count; i++)
        if (!distinct || found->items[i] != found->items[distinct - 1])
            found->items[distinct++] = found->items[i];
    found->count = distinct;
    return *found;
}
