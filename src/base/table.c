#include "base/table.h"

#include <string.h>

#include "base/buffer.h"

/* Each part keeps its NUL, so that no two keys run together. */
static Buffer join(va_list parts) {
    Buffer key = {0};
    for (const char *part; (part = va_arg(parts, const char *));)
        buffer_append(&key, part, strlen(part) + 1);
    return key;
}

static TableEntry *find(const Table *table, const Buffer *key) {
    TableEntry *entry;
    HASH_FIND(hh, table->entries, buffer_text(key), key->length, entry);
    return entry;
}

void *table_value_at(const Table *table, ...) {
    va_list parts;
    va_start(parts, table);
    Buffer key = join(parts);
    va_end(parts);
    const TableEntry *entry = find(table, &key);
    buffer_free(&key);
    return entry ? entry->value : NULL;
}

void **table_slot_at(Table *table, ...) {
    va_list parts;
    va_start(parts, table);
    Buffer key = join(parts);
    va_end(parts);
    TableEntry *entry = find(table, &key);
    if (!entry) {
        entry = ARENA_NEW(table->arena, TableEntry);
        const char *kept = arena_copy_part(table->arena, buffer_text(&key), key.length);
        HASH_ADD_KEYPTR(hh, table->entries, kept, key.length, entry);
    }
    buffer_free(&key);
    return &entry->value;
}

void table_free(Table *table) {
    HASH_CLEAR(hh, table->entries);
}
