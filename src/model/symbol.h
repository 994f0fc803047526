/* Interned text. Two symbols of one table are equal if their addresses are, which keeps the
 * comparison of labels and taints cheap, and their memory small. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"

typedef struct {
    const char *text;
    size_t index; /* from 0, in the order of first use */
    UT_hash_handle hh;
} Symbol;

/* Set `arena` and zero the rest. */
typedef struct {
    Arena *arena;
    Symbol *table;
} Symbols;

/* NULL is the empty text. */
const Symbol *symbols_intern(Symbols *symbols, const char *text);

/* Returns NULL if the text has not been interned. */
const Symbol *symbols_find(const Symbols *symbols, const char *text);

size_t symbols_count(const Symbols *symbols);
void symbols_free(Symbols *symbols);
