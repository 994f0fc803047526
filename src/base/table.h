/* A hash table from strings to pointers. Set `arena` and zero the rest; the owner calls
 * table_free. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"

typedef struct {
    void *value;
    UT_hash_handle hh;
} TableEntry;

typedef struct {
    Arena *arena;
    TableEntry *entries;
} Table;

/* A key is one or more strings: table_find(&pods, namespace, name). */
#define table_find(...) table_value_at(__VA_ARGS__, NULL)
#define table_slot(...) table_slot_at(__VA_ARGS__, NULL)

/* NULL if there is none. */
void *table_value_at(const Table *table, ...) __attribute__((sentinel));

/* The slot for this key, which is added with a NULL value if the key is new. */
void **table_slot_at(Table *table, ...) __attribute__((sentinel, returns_nonnull));

/* In the order in which they were added. */
#define TABLE_FOR_EACH(entry, table)                                                               \
    for (const TableEntry *entry = (table).entries; entry; (entry) = (entry)->hh.next)

void table_free(Table *table);
