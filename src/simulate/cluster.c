#include "simulate/cluster.h"

#include <inttypes.h>

#include "base/digest.h"
#include "sql.h"
#include "store/documents.h"

static uint64_t scramble(uint64_t first, uint64_t second) {
    return (uint64_t)digest_short(digest_of_bytes((uint64_t[]){first, second}, 2 * sizeof first));
}

size_t cluster_roll(SimCluster *cluster, size_t count) {
    return count > 1 ? scramble(cluster->dice++, 0) % count : 0;
}

char *cluster_make_name(SimCluster *cluster, Arena *arena, const char *prefix) {
    return arena_format(arena, "%s-%010" PRIx64, prefix,
                        scramble((uint64_t)cluster->salt, (uint64_t)++cluster->serial) >> 23);
}

int64_t cluster_copy_document(SimCluster *cluster, int64_t source_id) {
    int64_t copy_id = 0;
    Query *row =
        db_query(cluster->source, SQL_DOCUMENT_TEXT, BIND_INTEGER(":document_id", source_id));
    while (query_next(row))
        copy_id = documents_intern(cluster->db, row_text(row, "body"));
    return copy_id;
}
