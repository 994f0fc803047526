#include "store/chain.h"

#include <inttypes.h>

#include "sql.h"
#include "store/chain_rows.h"

Digest chain_link(Digest link_before, int64_t seal_id, const Seal *seal) {
    Buffer text = {0};
    buffer_append(&text, &link_before, sizeof link_before);
    buffer_append(&text, &seal->digest, sizeof seal->digest);
    buffer_format(&text, "%" PRId64 " %s %" PRId64 " %d", seal_id, STREAMS[seal->stream].name,
                  seal->last_position, seal->is_checkpoint);
    Digest link = digest_of_bytes(text.bytes, text.length);
    buffer_free(&text);
    return link;
}

void chain_append(Db *db, Seal *seal) {
    int64_t seal_id = 0;
    Digest link = {0};
    for (Query *head = db_query(db, SQL_READ_CHAIN_HEAD); query_next(head);) {
        seal_id = row_integer(head, "seal_id") + 1;
        link = chain_link(row_digest(head, "link"), seal_id, seal);
    }
    const Binding *id = BIND_INTEGER(":seal_id", seal_id);
    db_run(db, SQL_ADD_SEAL, id, BIND_TEXT(":stream", STREAMS[seal->stream].name),
           BIND_INTEGER(":last_position", seal->last_position),
           BIND_INTEGER(":is_checkpoint", seal->is_checkpoint),
           BIND_BLOB(":digest", &seal->digest, sizeof seal->digest));
    db_run(db, SQL_ADD_SEAL_TAGS, id,
           BIND_BLOB(":tags", buffer_text(&seal->tags), seal->tags.length));
    db_run(db, SQL_MOVE_CHAIN_HEAD, id, BIND_BLOB(":link", &link, sizeof link));
    buffer_free(&seal->tags);
}

static void seal_next(Db *db, Walk *walk, int64_t last_position) {
    Seal seal = walk_seal(walk, last_position, NULL, NULL);
    if (seal.tags.length)
        chain_append(db, &seal);
}

void chain_seal(Db *db, Stream stream, int64_t first_position, int64_t last_position) {
    Walk *walk = walk_open(db, stream, first_position, WALK_EVERY_ROW);
    seal_next(db, walk, last_position);
    walk_close(walk);
}

void chain_seal_run(Db *db, int64_t run_id) {
    chain_seal(db, STREAM_STATE, run_id, run_id);
    chain_seal(db, STREAM_RUN, run_id, run_id);
}

void chain_seal_old_runs(Db *db) {
    Walk *state = walk_open(db, STREAM_STATE, WALK_FROM_START, WALK_EVERY_ROW);
    Walk *runs = walk_open(db, STREAM_RUN, WALK_FROM_START, WALK_EVERY_ROW);
    for (Query *run = db_query(db, SQL_ENDED_RUNS); query_next(run);) {
        seal_next(db, state, row_integer(run, "run_id"));
        seal_next(db, runs, row_integer(run, "run_id"));
    }
    walk_close(state);
    walk_close(runs);
}

Seal chain_make_checkpoint(Db *db, Stream stream, int64_t last_position) {
    Walk *walk = walk_open(db, stream, WALK_FROM_START, WALK_PAST_PRUNABLE);
    Seal seal = walk_seal(walk, last_position, NULL, NULL);
    seal.is_checkpoint = true;
    walk_close(walk);
    return seal;
}
