#include "store/costs/ledger.h"

#include <string.h>

static double rest_of(double whole, double part) {
    return whole - part > 1e-9 * whole ? whole - part : 0;
}

Spend spend_rest(Spend whole, Spend part) {
    return (Spend){rest_of(whole.cost, part.cost),
                   rest_of(whole.unpriced_seconds, part.unpriced_seconds)};
}

Dimension *ledger_dimension(Ledger *ledger, const char *name) {
    Dimension *dimension;
    HASH_FIND_STR(ledger->dimensions, name, dimension);
    if (!dimension) {
        dimension = ARENA_NEW(&ledger->arena, Dimension);
        dimension->name = arena_copy(&ledger->arena, name);
        HASH_ADD_KEYPTR(hh, ledger->dimensions, dimension->name, strlen(name), dimension);
    }
    return dimension;
}

void ledger_charge(Ledger *ledger, const char *dimension, const char *name, Spend spend) {
    if (spend_is_zero(spend))
        return;
    Dimension *charged = ledger_dimension(ledger, dimension);
    Account *account;
    HASH_FIND_STR(charged->accounts, name, account);
    if (!account) {
        account = ARENA_NEW(&ledger->arena, Account);
        account->name = arena_copy(&ledger->arena, name);
        HASH_ADD_KEYPTR(hh, charged->accounts, account->name, strlen(name), account);
    }
    spend_add(&account->spend, spend, 1);
    spend_add(&charged->sum, spend, 1);
}

void ledger_watch(Ledger *ledger, Stretch stretch) {
    Stretches *watched = &ledger->watched;
    Stretch *last = watched->count ? &watched->items[watched->count - 1] : NULL;
    if (last && stretch.start <= last->end)
        last->end = MAX(last->end, stretch.end);
    else
        LIST_PUSH(&ledger->arena, *watched, stretch);
}

void ledger_clear(Ledger *ledger) {
    for (Dimension *dimension = ledger->dimensions; dimension; dimension = dimension->hh.next)
        HASH_CLEAR(hh, dimension->accounts);
    HASH_CLEAR(hh, ledger->dimensions);
    arena_free(&ledger->arena);
    *ledger = (Ledger){0};
}
