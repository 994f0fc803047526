/* Which rows the chain covers, in what order, and how each is hashed. Files depend on all three, so
 * a released table's place and columns stay as they are. */
#pragma once

#include "store/chain.h"

typedef struct {
    const char *name;
    const char *keys[2]; /* the columns that name a row; the second may be NULL */
    const char *sql;     /* see chain_rows.sql */
    bool is_counted;     /* its key leaves no gaps, so a missing row can be named */
} SealedTable;

typedef struct {
    const char *name;
    const char *position_name; /* "run", or whatever else a position counts */
    const SealedTable *tables; /* ends in one without a name */
    bool is_pruned;
} StreamKind;

extern const StreamKind STREAMS[STREAM_COUNT];

/* The top four bits are the table's place in its stream, and the rest are from the row's hash. */
typedef uint16_t Tag;

enum {
    MOST_SEALED_TABLES = 16
};

static inline size_t tag_table(Tag tag) {
    return tag >> 12;
}

static inline Tag tag_at(const void *tags, size_t index) {
    const unsigned char *bytes = (const unsigned char *)tags + 2 * index;
    return (Tag)(bytes[0] << 8 | bytes[1]);
}

typedef struct {
    Tag tag;
    int64_t position, keys[2];
    int64_t lost_document; /* one that it refers to and that is not there, or 0 */
} SealedRow;

typedef void RowVisitor(void *context, const SealedRow *row);

/* Reads a stream in order, a seal at a time. Its memory does not grow with the stream. */
typedef struct Walk Walk;

#define WALK_FROM_START INT64_MIN

typedef enum {
    WALK_EVERY_ROW,
    WALK_PAST_PRUNABLE /* as if a prune had deleted what prunable_find found */
} WalkFilter;

/* Only one walk of a stream may be open at a time. */
Walk *walk_open(Db *db, Stream stream, int64_t first_position, WalkFilter filter);
void walk_close(Walk *walk);

/* Hashes the rows that it has not yet passed, up to a position. `visit` may be NULL. */
Seal walk_seal(Walk *walk, int64_t last_position, RowVisitor *visit, void *context);
