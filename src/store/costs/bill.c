#include "store/costs/bill.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "sql.h"
#include "store/costs/allocation.h"
#include "store/costs/totals.h"
#include "store/coverage.h"

static bool refuse_period(Bill *bill, Db *db, Error *error) {
    Arena *arena = &bill->ledger.arena;
    const Stretch asked = bill->asked, recorded = bill->recorded;
    if (!recorded.start)
        return error_input(error, "no cost is on record: %s",
                           coverage_describe(arena, coverage_read(db)));
    const bool is_within = asked.start >= recorded.start && asked.end && asked.end <= recorded.end;
    return error_input(
        error, "no cost is on record%s%s%s%s%s: the file covers %s to %s",
        asked.start ? " from " : "", asked.start ? clock_format_time(arena, asked.start) : "",
        asked.end ? " up to " : "", asked.end ? clock_format_time(arena, asked.end) : "",
        is_within ? ", which is a gap" : "", clock_format_time(arena, recorded.start),
        clock_format_time(arena, recorded.end));
}

static void note_uncounted(Bill *bill, Db *db, Stretch stretch) {
    if (stretch.start >= stretch.end)
        return;
    const bool has_passes =
        coverage_pass_at(db, stretch.end - 1) != coverage_pass_at(db, stretch.start - 1);
    Stretches *list =
        has_passes || stretch.end <= bill->recorded.start ? &bill->unrecorded : &bill->gaps;
    LIST_PUSH(&bill->ledger.arena, *list, stretch);
}

bool bill_load(Bill *bill, Db *db, Stretch asked, Texts dimensions, Error *error) {
    *bill = (Bill){.asked = asked};
    Ledger *ledger = &bill->ledger;
    if (asked.start && asked.end && asked.start >= asked.end)
        return error_input(error, "--since (%s) is not before --until (%s)",
                           clock_format_time(&ledger->arena, asked.start),
                           clock_format_time(&ledger->arena, asked.end));
    Stretch period = {0};
    for (Query *row = db_query(db, SQL_BILLABLE_TIMES); query_next(row);) {
        period = (Stretch){row_integer(row, "first_unix"), row_integer(row, "last_unix")};
        bill->recorded = (Stretch){row_integer(row, "first_costed_unix"), period.end};
    }
    period.start = MAX(period.start, asked.start);
    period.end = asked.end ? MIN(period.end, asked.end) : period.end;

    totals_read(db, period, dimensions, ledger);
    bill->pruned = ledger_dimension(ledger, DIMENSION_NODES)->sum;
    allocation_run(db, &(Allocation){period, INT64_MAX, dimensions}, ledger);
    bill->whole = ledger_dimension(ledger, DIMENSION_NODES)->sum;
    const Stretches watched = ledger->watched;
    if (!watched.count)
        return refuse_period(bill, db, error);

    bill->period = (Stretch){MIN(period.start, watched.items[0].start),
                             MAX(period.end, watched.items[watched.count - 1].end)};
    int64_t reached = bill->period.start;
    FOR_EACH (const Stretch, stretch, watched) {
        note_uncounted(bill, db, (Stretch){reached, stretch->start});
        reached = stretch->end;
    }
    note_uncounted(bill, db, (Stretch){reached, bill->period.end});
    return true;
}

void bill_free(Bill *bill) {
    ledger_clear(&bill->ledger);
}

static int compare_dearest_first(const void *left, const void *right) {
    const BillRow *a = left, *b = right;
    if (a->spend.cost != b->spend.cost)
        return COMPARE(b->spend.cost, a->spend.cost);
    if (a->spend.unpriced_seconds != b->spend.unpriced_seconds)
        return COMPARE(b->spend.unpriced_seconds, a->spend.unpriced_seconds);
    return strcmp(a->name, b->name);
}

/* Returns what there is nobody to share among. */
static Spend share_out(BillRows rows, Spend idle, Spend requested) {
    FOR_EACH (BillRow, row, rows) {
        if (requested.cost > 0)
            row->spend.cost *= 1 + idle.cost / requested.cost;
        if (requested.unpriced_seconds > 0)
            row->spend.unpriced_seconds *= 1 + idle.unpriced_seconds / requested.unpriced_seconds;
    }
    return (Spend){requested.cost > 0 ? 0 : idle.cost,
                   requested.unpriced_seconds > 0 ? 0 : idle.unpriced_seconds};
}

BillRows bill_rows(Bill *bill, const char *dimension, bool shares_idle) {
    Ledger *ledger = &bill->ledger;
    if (shares_idle && text_equal(dimension, DIMENSION_GROUP))
        dimension = DIMENSION_NODES;
    const Dimension *named = ledger_dimension(ledger, dimension);
    Spend requested = named->sum;
    const size_t most_rows = HASH_COUNT(named->accounts) + 2;
    BillRows rows = {ARENA_ARRAY(&ledger->arena, BillRow, most_rows), .capacity = most_rows};
    LEDGER_FOR_EACH (Account, account, named->accounts)
        LIST_PUSH(&ledger->arena, rows, (BillRow){account->name, account->spend});
    if (text_starts_with(dimension, DIMENSION_LABEL)) {
        requested = ledger_dimension(ledger, DIMENSION_GROUP)->sum;
        const Spend unlabelled = spend_rest(requested, named->sum);
        if (!spend_is_zero(unlabelled))
            LIST_PUSH(&ledger->arena, rows, (BillRow){NAME_NO_LABEL, unlabelled});
    }
    Spend idle = spend_rest(bill->whole, requested);
    if (shares_idle)
        idle = share_out(rows, idle, requested);
    LIST_SORT(rows, compare_dearest_first);
    if (!shares_idle || !spend_is_zero(idle) || !rows.count)
        LIST_PUSH(&ledger->arena, rows, (BillRow){NAME_IDLE, idle});
    return rows;
}
