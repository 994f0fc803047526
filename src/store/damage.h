/* Works out which row made a seal fail, from the seal's tags. */
#pragma once

#include "store/chain_rows.h"

/* The first key of the last intact row of each table of a stream, or 0. */
typedef struct {
    int64_t by_table[MOST_SEALED_TABLES];
} LastKeys;

/* A seal, and the rows that now stand where it was made. */
typedef struct {
    const Seal *seal;
    int64_t seal_id;
    Cell tags;
    const RowNotes *found;
} Mismatch;

void damage_note_keys(LastKeys *keys, const RowNotes *notes, size_t intact_rows);

/* Each sets the error's message. */
void damage_describe(const Mismatch *mismatch, LastKeys keys, Error *error);
void damage_describe_row(Stream stream, const SealedRow *row, const char *what, Error *error);
