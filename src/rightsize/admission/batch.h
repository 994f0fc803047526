/* Admissions that are waiting to be written to the database. A zeroed Batch is empty. */
#pragma once

#include "rightsize/admission/review.h"

typedef struct BatchRow BatchRow;

typedef struct {
    Arena arena;
    BatchRow *first, *last;
    int64_t rows;
} Batch;

/* Copies all that it needs. */
void batch_add(Batch *batch, const Admission *admission);
void batch_clear(Batch *batch);

/* Each appends and seals, within the caller's write transaction. */
void batch_record(const Batch *batch, Db *db);
void batch_record_loss(Db *db, int64_t rows, const char *cause);
