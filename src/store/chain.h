/* The hash chain over the record.
 *
 * Every *_log table belongs to a stream, in which each row has a position: its run, or its own
 * number. A seal holds the digest of a stream's rows since the stream's last seal. Each seal is
 * hashed onto the one before, and the last link is the head. A document counts as part of every row
 * that refers to it.
 *
 * Runs and decisions are apart from cluster state so that they keep their first seals for ever,
 * while a prune replaces those of the state with a checkpoint. */
#pragma once

#include "base/buffer.h"
#include "base/digest.h"
#include "store/db.h"

typedef enum {
    STREAM_RUN,
    STREAM_STATE,
    STREAM_COMMAND,
    STREAM_ADMISSION,
    STREAM_LOSS, /* of admissions that could not be written */
    STREAM_COUNT
} Stream;

typedef struct {
    Stream stream;
    bool is_checkpoint;
    int64_t last_position;
    Digest digest;
    Buffer tags; /* owned; see seal_tags */
} Seal;

/* Within the transaction that ends them: seals the rows at these positions, if there are any. */
void chain_seal(Db *db, Stream stream, int64_t first_position, int64_t last_position);
void chain_seal_run(Db *db, int64_t run_id);

/* Seals every run that has ended, in a file that had no chain. */
void chain_seal_old_runs(Db *db);

/* A checkpoint is made in two steps, of which only the second writes. That one frees the tags. */
Seal chain_make_checkpoint(Db *db, Stream stream, int64_t last_position);
void chain_append(Db *db, Seal *seal);

Digest chain_link(Digest link_before, int64_t seal_id, const Seal *seal);
