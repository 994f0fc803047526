#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "store/costs/caveats.h"

enum {
    MOST_TABLE_ROWS = 50
};

static bool check_dimension(const char *dimension, Error *error) {
    if (text_equal(dimension, DIMENSION_NAMESPACE) || text_equal(dimension, DIMENSION_WORKLOAD) ||
        text_equal(dimension, DIMENSION_GROUP))
        return true;
    if (!text_starts_with(dimension, DIMENSION_LABEL))
        return error_input(error, "--by: \"%.100s\" is not namespace, workload, group or label:KEY",
                           dimension);
    const char *key = dimension + strlen(DIMENSION_LABEL);
    if (!*key || strpbrk(key, "=, "))
        return error_input(error, "--by: \"%.100s\" needs one key and no value, as in label:team",
                           dimension);
    return true;
}

static bool is_unpriced(Spend spend) {
    return spend.cost <= 0 && spend.unpriced_seconds > 0;
}

/* CSV gets text, since a real would be cut to six digits. */
static json_t *amount_as_data(OutputFormat format, double amount) {
    return format == OUTPUT_CSV ? json_sprintf("%.6f", amount)
                                : json_real(round(amount * 1e9) / 1e9);
}

static void print_data_row(Flags *flags, Texts columns, BillRow row, const char *note, size_t index,
                           size_t count) {
    json_t *object = json_pack("{so so so so}", "name", json_text(row.name), "cost",
                               amount_as_data(flags->output, row.spend.cost), "unpriced_node_hours",
                               amount_as_data(flags->output, row.spend.unpriced_seconds / 3600),
                               "note", note ? json_text(note) : json_null());
    output_row(flags->output, object, columns, index, count);
    json_decref(object);
}

/* What is left out gets a row that adds nothing, so that it stays with the figures. */
static void print_data(Flags *flags, BillRows rows, Caveats caveats) {
    const TextPair left_out[] = {{"(unpriced)", caveats.unpriced},
                                 {"(gaps)", caveats.gaps},
                                 {"(not on record)", caveats.unrecorded}};
    const Texts columns = text_split(&flags->arena, "name cost unpriced_node_hours note", ' ');
    size_t count = rows.count, index = 0;
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        count += left_out[i].after != NULL;
    FOR_EACH (const BillRow, row, rows)
        print_data_row(flags, columns, *row,
                       row->spend.unpriced_seconds > 0 ? "Its cost leaves out unpriced nodes"
                                                       : NULL,
                       index++, count);
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (left_out[i].after)
            print_data_row(flags, columns, (BillRow){left_out[i].before}, left_out[i].after,
                           index++, count);
}

static void add_table_row(Arena *arena, json_t *table, BillRow row, Spend whole) {
    json_t *cells = json_pack("{so}", "name", json_text(row.name));
    const Spend spend = row.spend;
    json_put_text(cells, "cost",
                  is_unpriced(spend)                     ? "unpriced"
                  : spend.cost > 0 && spend.cost < 0.005 ? "<0.01"
                                                         : arena_format(arena, "%.2f", spend.cost));
    if (whole.cost > 0 && !is_unpriced(spend))
        json_put_text(cells, "share", arena_format(arena, "%.1f%%", 100 * spend.cost / whole.cost));
    if (spend.unpriced_seconds > 0)
        json_put_text(cells, "unpriced_node_hours",
                      arena_format(arena, "%.2f", spend.unpriced_seconds / 3600));
    json_array_append_new(table, cells);
}

static void print_table(Arena *arena, const Bill *bill, BillRows rows) {
    json_t *table = json_array();
    /* The last row may be idle, which is always shown. */
    const size_t last = rows.count - 1, cut = last > MOST_TABLE_ROWS + 1 ? MOST_TABLE_ROWS : last;
    Spend others = {0};
    for (size_t i = 0; i < last; i++) {
        if (i < cut)
            add_table_row(arena, table, rows.items[i], bill->whole);
        else
            spend_add(&others, rows.items[i].spend, 1);
    }
    if (cut < last)
        add_table_row(
            arena, table,
            (BillRow){arena_format(arena, "(%zu more: see --output=csv)", last - cut), others},
            bill->whole);
    add_table_row(arena, table, rows.items[last], bill->whole);
    add_table_row(arena, table, (BillRow){"(total)", bill->whole}, bill->whole);
    output_table(table, bill->whole.unpriced_seconds > 0 ? "name cost share unpriced_node_hours"
                                                         : "name cost share");
    json_decref(table);
    output_line("%s", "");
    output_line("From %s to %s.", clock_format_time(arena, bill->period.start),
                clock_format_time(arena, bill->period.end));
}

static void print_bill(Flags *flags, Bill *bill) {
    const BillRows rows = bill_rows(bill, flags->dimension, flags->shares_idle);
    const Caveats caveats = caveats_of(bill);
    if (flags->output == OUTPUT_TABLE)
        print_table(&flags->arena, bill, rows);
    else
        print_data(flags, rows, caveats);

    const bool lacks_label = text_starts_with(flags->dimension, DIMENSION_LABEL) &&
                             !ledger_dimension(&bill->ledger, flags->dimension)->accounts;
    const char *const sentences[] = {
        caveats.beyond,
        caveats.widened,
        caveats.unpriced,
        caveats.gaps,
        caveats.unrecorded,
        is_unpriced(bill->whole) ? "Give passes --prices, or annotate the groups" : NULL,
        lacks_label ? "No pod that cost anything had that label, nor did its namespace" : NULL};
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        if (sentences[i] && flags->output == OUTPUT_TABLE)
            output_line("%s.", sentences[i]);
        else if (sentences[i])
            log_warning("%s", sentences[i]);
    }
}

bool command_costs(Flags *flags, Error *error) {
    Store store = {.lock = -1};
    Bill bill = {0};
    bool ok = check_dimension(flags->dimension, error) &&
              commands_open_for_reading(flags, &store, error) &&
              bill_load(&bill, store.db, (Stretch){flags->since, flags->until},
                        (Texts){&flags->dimension, 1}, error);
    ok = commands_close(&store, error) && ok;
    if (ok)
        print_bill(flags, &bill);
    bill_free(&bill);
    return ok;
}
