#include "store/damage.h"

#include <inttypes.h>

#include "base/text.h"

void damage_start_seal(TagCheck *check, Cell sealed_tags) {
    check->sealed_tags = sealed_tags;
    check->intact_rows = 0;
    check->has_other = false;
}

void damage_visit(void *context, const SealedRow *row) {
    TagCheck *check = context;
    if (check->has_other)
        return;
    if (check->intact_rows < check->sealed_tags.length / sizeof(Tag) &&
        row->tag == tag_at(check->sealed_tags.bytes, check->intact_rows)) {
        check->last_keys[tag_table(row->tag)] = row->keys[0];
        check->last_intact = *row;
        check->intact_rows++;
    } else {
        check->first_other = *row;
        check->has_other = true;
    }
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

static void describe_gap(const TagCheck *check, const Seal *seal, size_t table_number,
                         Error *error) {
    const SealedTable *table = &STREAMS[seal->stream].tables[table_number];
    const SealedRow *before = check->intact_rows ? &check->last_intact : NULL;
    Arena scratch = {0};
    const char *which = "the first row";
    if (table->is_counted)
        which = arena_format(&scratch, "the row with %s %" PRId64, table->keys[0],
                             check->last_keys[table_number] + 1);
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
void damage_describe(const TagCheck *check, int64_t seal_id, const Seal *actual, Error *error) {
    const Stream stream = actual->stream;
    const void *found = actual->tags.bytes, *tags = check->sealed_tags.bytes;
    const size_t i = check->intact_rows, count = actual->tags.length / sizeof(Tag),
                 sealed = check->sealed_tags.length / sizeof(Tag);
    const size_t table = MIN(i < count ? tag_table(tag_at(found, i)) : MOST_SEALED_TABLES,
                             i < sealed ? tag_table(tag_at(tags, i)) : MOST_SEALED_TABLES);
    int64_t surplus = 0;
    for (size_t j = i; j < MAX(count, sealed); j++)
        surplus += (j < count && tag_table(tag_at(found, j)) == table) -
                   (j < sealed && tag_table(tag_at(tags, j)) == table);

    if (check->sealed_tags.type == CELL_NULL || !is_table_of(stream, table))
        error_set(error, ERROR_FAILED,
                  "the row of seal_log with seal_id %" PRId64
                  ", or one that it seals, was altered (%s %" PRId64 ")",
                  seal_id, STREAMS[stream].position_name, actual->last_position);
    else if (surplus < 0 || !check->has_other)
        describe_gap(check, actual, table, error);
    else if (check->first_other.lost_document && !surplus)
        describe_lost_document(stream, &check->first_other, error);
    else
        damage_describe_row(stream, &check->first_other, surplus ? "was inserted" : "was altered",
                            error);
}
