#include "store/costs/totals.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "sql.h"
#include "store/costs/allocation.h"
#include "store/costs/folding.h"

enum {
    STORED_DIGITS = 12
};

static Query *days_within(Db *db, Stretch period) {
    return db_query(db, SQL_COST_TOTALS_BETWEEN, BIND_INTEGER(":since", period.start),
                    BIND_INTEGER(":until", period.end));
}

static Stretch stretch_of(const json_t *pair) {
    return (Stretch){json_integer_value(json_array_get(pair, 0)),
                     json_integer_value(json_array_get(pair, 1))};
}

/* Returns their sum. */
static Spend charge_stored(Ledger *ledger, json_t *amounts, const char *dimension) {
    Spend sum = {0};
    const char *name;
    json_t *pair;
    json_object_foreach (json_at(amounts, dimension), name, pair) {
        const Spend spend = {json_number_value(json_array_get(pair, 0)),
                             json_number_value(json_array_get(pair, 1))};
        ledger_charge(ledger, dimension, name, spend);
        spend_add(&sum, spend, 1);
    }
    return sum;
}

static void read_day(Query *row, Texts dimensions, Ledger *ledger) {
    json_t *amounts = row_json(row, "amounts");
    charge_stored(ledger, amounts, DIMENSION_NODES);
    const Spend requested = charge_stored(ledger, amounts, DIMENSION_GROUP);
    FOR_EACH (const char *, dimension, dimensions) {
        if (text_equal(*dimension, DIMENSION_GROUP))
            continue;
        const Spend named = charge_stored(ledger, amounts, *dimension);
        /* The rest may have had the label too. */
        if (text_starts_with(*dimension, DIMENSION_LABEL) && !row_integer(row, "has_all_labels"))
            ledger_charge(ledger, *dimension, NAME_FOLDED, spend_rest(requested, named));
    }
    json_decref(amounts);
}

void totals_read(Db *db, Stretch period, Texts dimensions, Ledger *ledger) {
    for (Query *row = days_within(db, period); query_next(row);) {
        json_t *watched = row_json(row, "watched"), *pair;
        bool overlaps = false;
        size_t i;
        json_array_foreach (watched, i, pair)
            overlaps |= stretch_of(pair).start < period.end && period.start < stretch_of(pair).end;
        if (overlaps) {
            json_array_foreach (watched, i, pair)
                ledger_watch(ledger, stretch_of(pair));
            read_day(row, dimensions, ledger);
        }
        json_decref(watched);
    }
}

typedef struct {
    Db *db;
    Ledger ledger;
} Totaller;

/* An earlier prune may have ended in this day. Returns whether that kept all labels. */
static bool merge_stored_day(Db *db, int64_t day, Ledger *ledger) {
    bool has_all_labels = true;
    for (Query *row = days_within(db, (Stretch){day, day + 1}); query_next(row);) {
        has_all_labels = row_integer(row, "has_all_labels");
        json_t *amounts = row_json(row, "amounts"), *watched = row_json(row, "watched"), *value;
        const char *dimension;
        json_object_foreach (amounts, dimension, value)
            charge_stored(ledger, amounts, dimension);

        const Stretches later = ledger->watched;
        ledger->watched = (Stretches){0};
        size_t i;
        json_array_foreach (watched, i, value)
            ledger_watch(ledger, stretch_of(value));
        FOR_EACH (const Stretch, stretch, later)
            ledger_watch(ledger, *stretch);
        json_decref(amounts);
        json_decref(watched);
    }
    return has_all_labels;
}

static int append_to_buffer(const char *bytes, size_t length, void *buffer) {
    buffer_append(buffer, bytes, length);
    return 0;
}

static void total_day(void *context, int64_t day, int64_t last_run) {
    Totaller *totaller = context;
    Ledger *ledger = &totaller->ledger;
    bool has_all_labels = merge_stored_day(totaller->db, day, ledger);
    json_t *amounts = folding_apply(ledger, &has_all_labels), *watched = json_array();
    FOR_EACH (const Stretch, stretch, ledger->watched)
        json_array_append_new(
            watched, json_pack("[II]", (json_int_t)stretch->start, (json_int_t)stretch->end));
    Buffer text = {0};
    if (json_dump_callback(amounts, append_to_buffer, &text,
                           JSON_COMPACT | JSON_REAL_PRECISION(STORED_DIGITS)))
        memory_exhausted();
    db_run(totaller->db, SQL_ADD_NEW_COST_TOTAL, BIND_INTEGER(":day", day),
           BIND_INTEGER(":last_run", last_run),
           BIND_TEXT(":watched", json_canonical(&ledger->arena, watched)),
           BIND_INTEGER(":has_all_labels", has_all_labels),
           BIND_TEXT(":amounts", buffer_text(&text)));
    buffer_free(&text);
    json_decref(amounts);
    json_decref(watched);
    ledger_clear(ledger);
}

static const char *digest_of_lines(Query *row, Arena *arena) {
    DigestStream *stream = digest_stream_open();
    bool is_empty = true;
    for (; query_next(row); is_empty = false) {
        const char *line = text_or(row_text(row, "line"), "");
        digest_stream_add(stream, line, strlen(line));
    }
    const Digest digest = digest_stream_end(stream);
    digest_stream_close(stream);
    return is_empty ? NULL : digest_hex(arena, digest);
}

const char *totals_prepare(Db *db, Arena *arena, int64_t last_run) {
    Totaller totaller = {db};
    db_script(db, SQL_CREATE_NEW_COST_TOTALS);
    allocation_run(
        db, &(Allocation){{0, INT64_MAX}, last_run, .end_day = total_day, .context = &totaller},
        &totaller.ledger);
    ledger_clear(&totaller.ledger);
    return digest_of_lines(db_query(db, SQL_NEW_COST_TOTALS_AS_TEXT), arena);
}

void totals_keep(Db *db) {
    db_run(db, SQL_KEEP_NEW_COST_TOTALS);
}

const char *totals_digest(Db *db, Arena *arena) {
    return digest_of_lines(db_query(db, SQL_COST_TOTALS_AS_TEXT), arena);
}

bool totals_check(Db *db, Error *error) {
    Arena scratch = {0};
    const bool is_sealed = db_integer(db, SQL_COST_TOTALS_HAVE_DIGEST,
                                      BIND_TEXT(":digest", totals_digest(db, &scratch)));
    arena_free(&scratch);
    return is_sealed || error_failed(error, "a row of cost_totals was altered, deleted or "
                                            "inserted: the last prune left other totals");
}
