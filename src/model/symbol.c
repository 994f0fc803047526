#include "model/symbol.h"

#include "base/text.h"

const Symbol *symbols_find(const Symbols *symbols, const char *text) {
    const Symbol *symbol;
    HASH_FIND_STR(symbols->table, text, symbol);
    return symbol;
}

const Symbol *symbols_intern(Symbols *symbols, const char *text) {
    text = text_or(text, "");
    const Symbol *known = symbols_find(symbols, text);
    if (known)
        return known;
    Symbol *symbol = ARENA_NEW(symbols->arena, Symbol);
    symbol->text = arena_copy(symbols->arena, text);
    symbol->index = symbols_count(symbols);
    HASH_ADD_KEYPTR(hh, symbols->table, symbol->text, strlen(symbol->text), symbol);
    return symbol;
}

size_t symbols_count(const Symbols *symbols) {
    return HASH_COUNT(symbols->table);
}

void symbols_free(Symbols *symbols) {
    HASH_CLEAR(hh, symbols->table);
}
