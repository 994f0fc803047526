/* Works out which row made a seal fail, from the seal's tags. */
#pragma once

#include "store/chain_rows.h"

/* Follows the rows of a stream, seal by seal, up to the first whose tag is not the sealed one. */
typedef struct {
    int64_t last_keys[MOST_SEALED_TABLES]; /* the first key of each table's last intact row, or 0 */

    /* The rest is about the present seal. */
    Cell sealed_tags;
    size_t intact_rows;
    SealedRow last_intact, first_other;
    bool has_other;
} TagCheck;

void damage_start_seal(TagCheck *check, Cell sealed_tags);

/* A RowVisitor, whose context is a TagCheck. */
void damage_visit(void *context, const SealedRow *row);

/* Each sets the error's message. `actual` is the seal of the rows as they now stand. */
void damage_describe(const TagCheck *check, int64_t seal_id, const Seal *actual, Error *error);
void damage_describe_row(Stream stream, const SealedRow *row, const char *what, Error *error);
