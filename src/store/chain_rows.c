#include "store/chain_rows.h"

#include <endian.h>

#include "base/text.h"
#include "sql.h"

static const SealedTable RUN_TABLES[] = {
    {"run_log", {"run_id"}, SQL_SEALED_RUNS, .is_counted = true},
    {"pass_log", {"run_id"}, SQL_SEALED_PASSES},
    {"source_log", {"run_id"}, SQL_SEALED_SOURCES},
    {"dry_plan_log", {"run_id"}, SQL_SEALED_DRY_PLANS},
    {"decision_log", {"decision_id"}, SQL_SEALED_DECISIONS, .is_counted = true},
    {"expander_step_log", {"decision_id", "position"}, SQL_SEALED_EXPANDER_STEPS},
    {"action_log", {"action_id"}, SQL_SEALED_ACTIONS, .is_counted = true},
    {"outcome_log", {"decision_id"}, SQL_SEALED_OUTCOMES},
    {"run_end_log", {"run_id"}, SQL_SEALED_RUN_ENDS},
    {0},
};

static const SealedTable STATE_TABLES[] = {
    {"reading_log", {"run_id"}, SQL_SEALED_READINGS},
    {"object_log", {"object_id"}, SQL_SEALED_OBJECTS},
    {"observation_log", {"run_id", "object_id"}, SQL_SEALED_OBSERVATIONS},
    {"finding_log", {"finding_id"}, SQL_SEALED_FINDINGS},
    {"finding_end_log", {"finding_id"}, SQL_SEALED_FINDING_ENDS},
    {"size_log", {"run_id", "name_id"}, SQL_SEALED_SIZES},
    {"resumption_log", {"finding_id"}, SQL_SEALED_RESUMPTIONS},
    {0},
};

static const SealedTable COMMAND_TABLES[] = {
    {"command_log", {"command_id"}, SQL_SEALED_COMMANDS, .is_counted = true},
    {0},
};

static const SealedTable ADMISSION_TABLES[] = {
    {"admission_log", {"admission_id"}, SQL_SEALED_ADMISSIONS, .is_counted = true},
    {0},
};

static const SealedTable LOSS_TABLES[] = {
    {"admission_loss_log", {"loss_id"}, SQL_SEALED_ADMISSION_LOSSES, .is_counted = true},
    {0},
};

const StreamKind STREAMS[STREAM_COUNT] = {
    [STREAM_RUN] = {"run", "run", RUN_TABLES},
    [STREAM_STATE] = {"state", "run", STATE_TABLES, .is_pruned = true},
    [STREAM_COMMAND] = {"command", "command", COMMAND_TABLES},
    [STREAM_ADMISSION] = {"admission", "admission", ADMISSION_TABLES, .is_pruned = true},
    [STREAM_LOSS] = {"loss", "loss", LOSS_TABLES},
};

enum {
    DIGITS_OF_A_REAL = 12, /* fewer than a double has, so that a dump as text changes no hash */
    CACHED_DOCUMENTS = 1 << 14
};

typedef struct {
    int64_t document_id;
    Digest digest;
    bool is_known, is_lost;
} KnownDocument;

typedef struct {
    Query *query;
    bool has_row;
    uint64_t document_columns, optional_columns; /* a bit for each */
} Cursor;

struct Walk {
    Db *db;
    Stream stream;
    WalkFilter filter;
    Cursor cursors[MOST_SEALED_TABLES];
    KnownDocument *documents; /* a direct-mapped cache, allocated at its first use */
    DigestStream *hashes;
    Buffer row;
};

Walk *walk_open(Db *db, Stream stream, int64_t first_position, WalkFilter filter) {
    Walk *walk = memory_zeroed(sizeof *walk);
    *walk = (Walk){db, stream, filter, .hashes = digest_stream_open()};
    for (size_t i = 0; STREAMS[stream].tables[i].name; i++) {
        Cursor *cursor = &walk->cursors[i];
        cursor->query =
            db_query(db, STREAMS[stream].tables[i].sql, BIND_INTEGER(":first", first_position));
        cursor->has_row = query_next(cursor->query);
        const Texts columns = query_columns(cursor->query);
        for (size_t column = 0; column < columns.count; column++) {
            const char *name = columns.items[column];
            cursor->document_columns |= (uint64_t)text_ends_with(name, "_document") << column;
            cursor->optional_columns |= (uint64_t)text_ends_with(name, "_if_set") << column;
        }
    }
    return walk;
}

void walk_close(Walk *walk) {
    for (size_t i = 0; STREAMS[walk->stream].tables[i].name; i++)
        query_end(walk->cursors[i].query);
    free(walk->documents);
    digest_stream_close(walk->hashes);
    buffer_free(&walk->row);
    free(walk);
}

static const KnownDocument *find_document(Walk *walk, int64_t document_id) {
    if (!walk->documents)
        walk->documents = memory_zeroed(CACHED_DOCUMENTS * sizeof *walk->documents);
    KnownDocument *document = &walk->documents[(uint64_t)document_id % CACHED_DOCUMENTS];
    if (document->is_known && document->document_id == document_id)
        return document;
    *document = (KnownDocument){document_id, .is_known = true, .is_lost = true};
    Query *row = db_query(walk->db, SQL_READ_DOCUMENT, BIND_INTEGER(":document_id", document_id));
    while (query_next(row)) {
        const Cell body = row_cell(row, 0);
        *document = (KnownDocument){document_id, digest_of_bytes(body.bytes, body.length), true};
    }
    return document;
}

/* A type, a number or a length, and the bytes: no two rows that differ read the same. */
static void append_cell(Buffer *row, Cell cell) {
    const uint64_t number =
        htobe64(cell.type == CELL_INTEGER ? (uint64_t)cell.integer : cell.length);
    buffer_append(row, &(char){(char)cell.type}, 1);
    buffer_append(row, &number, sizeof number);
    if (cell.type == CELL_REAL)
        buffer_format(row, "%.*g;", DIGITS_OF_A_REAL, cell.real + 0.0);
    else if (cell.length)
        buffer_append(row, cell.bytes, cell.length);
}

static Digest hash_row(Walk *walk, size_t table, SealedRow *row) {
    const Cursor *cursor = &walk->cursors[table];
    buffer_clear(&walk->row);
    buffer_append(&walk->row, &(char){(char)table}, 1);
    for (size_t column = 0; column < query_columns(cursor->query).count; column++) {
        const Cell cell = row_cell(cursor->query, column);
        if (cursor->optional_columns >> column & 1) {
            if (cell.type == CELL_NULL)
                continue;
            buffer_append(&walk->row, &(char){(char)column}, 1);
        }
        append_cell(&walk->row, cell);
        if (!(cursor->document_columns >> column & 1) || cell.type == CELL_NULL)
            continue;
        const KnownDocument *document = find_document(walk, cell.integer);
        buffer_append(&walk->row, &document->digest, sizeof document->digest);
        if (document->is_lost)
            row->lost_document = cell.integer;
    }
    Digest hash = digest_of_bytes(walk->row.bytes, walk->row.length);
    row->tag = (Tag)(table << 12 | (size_t)(hash.bytes[0] & 0xf) << 8 | hash.bytes[1]);
    return hash;
}

static SealedRow name_row(const SealedTable *table, Query *query) {
    return (SealedRow){
        .position = row_cell(query, 0).integer,
        .keys = {row_cell(query, 1).integer, table->keys[1] ? row_cell(query, 2).integer : 0}};
}

static bool is_prunable(const Walk *walk, const SealedTable *table, const SealedRow *row) {
    return walk->filter == WALK_PAST_PRUNABLE &&
           db_integer(walk->db, SQL_ROW_IS_PRUNABLE, BIND_TEXT(":table_name", table->name),
                      BIND_INTEGER(":first_key", row->keys[0]),
                      BIND_INTEGER(":second_key", row->keys[1]));
}

Seal walk_seal(Walk *walk, int64_t last_position, RowVisitor *visit, void *context) {
    Seal seal = {walk->stream, .last_position = last_position};
    const SealedTable *tables = STREAMS[walk->stream].tables;
    for (size_t table = 0; tables[table].name; table++) {
        for (Cursor *cursor = &walk->cursors[table]; cursor->has_row;
             cursor->has_row = query_next(cursor->query)) {
            SealedRow row = name_row(&tables[table], cursor->query);
            if (row.position > last_position)
                break;
            if (is_prunable(walk, &tables[table], &row))
                continue;
            const Digest hash = hash_row(walk, table, &row);
            digest_stream_add(walk->hashes, &hash, sizeof hash);
            buffer_append(&seal.tags, &(Tag){htobe16(row.tag)}, sizeof(Tag));
            if (visit)
                visit(context, &row);
        }
    }
    seal.digest = digest_stream_end(walk->hashes);
    return seal;
}
