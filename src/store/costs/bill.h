/* Who spent what in a period: from the daily totals where state is pruned, and else from the logs.
 */
#pragma once

#include "store/costs/ledger.h"
#include "store/db.h"

typedef struct {
    Ledger ledger;
    Stretch asked;        /* 0 for an open end */
    Stretch period;       /* cut to the record, and widened to the whole of a pruned day */
    Stretch recorded;     /* all that the file could answer for */
    Spend whole, pruned;  /* the second is the part that is from daily totals */
    Stretches gaps;       /* between passes */
    Stretches unrecorded; /* passes ran, but their state went before totals were kept */
} Bill;

/* It fails, and says what the file covers, if no time of the period is on record. Call bill_free
 * even so. */
bool bill_load(Bill *bill, Db *db, Stretch asked, Texts dimensions, Error *error);
void bill_free(Bill *bill);

typedef struct {
    const char *name;
    Spend spend;
} BillRow;
typedef LIST(BillRow) BillRows;

/* The dearest first, and idle last. They add up to `whole`. The dimension must have been loaded. */
BillRows bill_rows(Bill *bill, const char *dimension, bool shares_idle);
