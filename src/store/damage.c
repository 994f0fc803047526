#include "store/damage.h"

#include <inttypes.h>

#include "base/text.h"

void damage_note_keys(LastKeys *keys, const RowNotes *notes, size_t intact_rows) {
    for (size_t i = 0; i < intact_rows; i++)
        keys->by_table[tag_table(notes->rows.items[i].tag)] = notes->rows.items[i].keys[0];
}

static const char *describe_keys(Arena *arena, const SealedTable *table, const int64_t keys[2]) {
    const char *first = arena_format(arena, "%s %" PRId64, table->keys[0], keys[0]);
    return table->keys[1]
               ? arena_format(arena, "%s and %s %" PRId64, first, table->keys[1], keys[1])
               : first;
}

void damage_describe_row(Stream stream, const SealedRow *row, const char *what, Error *error) {
    const SealedTable *table = &STREAMS[stream].tables[tag_table(row->tag)];
    Arena scratch = {0};
    error_set(error, ERROR_FAILED, "the row of %s with %s %s (%s %" PRId64 ")", table->name,
              describe_keys(&scratch, table, row->keys), what, STREAMS[stream].position_name,
              row->position);
    arena_free(&scratch);
}

static void describe_gap(const Mismatch *mismatch, size_t index, size_t table_number, LastKeys keys,
                         Error *error) {
    const Seal *seal = mismatch->seal;
    const SealedTable *table = &STREAMS[seal->stream].tables[table_number];
    const SealedRow *before = index ? &mismatch->found->rows.items[index - 1] : NULL;
    Arena scratch = {0};
    damage_note_keys(&keys, mismatch->found, index);
    const char *which = "the first row";
    if (table->is_counted)
        which = arena_format(&scratch, "the row with %s %" PRId64, table->keys[0],
                             keys.by_table[table_number] + 1);
    else if (before && tag_table(before->tag) == table_number)
        which = arena_format(&scratch, "the row after that with %s",
                             describe_keys(&scratch, table, before->keys));
    error_set(error, ERROR_FAILED, "%s lacks %s of %s%s %" PRId64 ": it is missing", table->name,
              which, seal->is_checkpoint ? "the checkpoint at " : "",
              STREAMS[seal->stream].position_name, seal->last_position);
    arena_free(&scratch);
}

static void describe_lost_document(Stream stream, const SealedRow *row, Error *error) {
    Arena scratch = {0};
    damage_describe_row(stream, row,
                        arena_format(&scratch,
                                     "was altered, or document_id %" PRId64
                                     " is missing from document_log",
                                     row->lost_document),
                        error);
    arena_free(&scratch);
}

static bool is_table_of(Stream stream, size_t table) {
    for (size_t i = 0; i <= table; i++)
        if (!STREAMS[stream].tables[i].name)
            return false;
    return true;
}

/* The first tag that differs shows where, and the number of rows in its table shows how. */
void damage_describe(const Mismatch *mismatch, LastKeys keys, Error *error) {
    const Stream stream = mismatch->seal->stream;
    const SealedRow *found = mismatch->found->rows.items;
    const void *tags = mismatch->tags.bytes;
    const size_t count = mismatch->found->rows.count, sealed = mismatch->tags.length / sizeof(Tag);
    size_t i = 0;
    while (i < count && i < sealed && found[i].tag == tag_at(tags, i))
        i++;
    const size_t table = MIN(i < count ? tag_table(found[i].tag) : MOST_SEALED_TABLES,
                             i < sealed ? tag_table(tag_at(tags, i)) : MOST_SEALED_TABLES);
    int64_t surplus = 0;
    for (size_t j = i; j < MAX(count, sealed); j++)
        surplus += (j < count && tag_table(found[j].tag) == table) -
                   (j < sealed && tag_table(tag_at(tags, j)) == table);

    if (mismatch->tags.type == CELL_NULL || !is_table_of(stream, table))
        error_set(error, ERROR_FAILED,
                  "the row of seal_log with seal_id %" PRId64
                  ", or one that it seals, was altered (%s %" PRId64 ")",
                  mismatch->seal_id, STREAMS[stream].position_name, mismatch->seal->last_position);
    else if (surplus < 0 || i == count)
        describe_gap(mismatch, i, table, keys, error);
    else if (found[i].lost_document && !surplus)
        describe_lost_document(stream, &found[i], error);
    else
        damage_describe_row(stream, &found[i], surplus ? "was inserted" : "was altered", error);
}
