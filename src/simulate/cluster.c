#include "simulate/cluster.h"

#include <inttypes.h>

#include "base/digest.h"
#include "sql.h"
#include "store/documents.h"

static int64_t count_up(Counter *counter, int64_t now) {
    *counter = (Counter){now, counter->time == now ? counter->count + 1 : 0};
    return counter->count;
}

size_t cluster_roll(SimCluster *cluster, size_t count) {
    const int64_t roll[] = {cluster->seed, cluster->now, count_up(&cluster->rolls, cluster->now)};
    return count > 1 ? (size_t)digest_short(digest_of_bytes(roll, sizeof roll)) % count : 0;
}

char *cluster_make_name(SimCluster *cluster, Arena *arena, const char *prefix) {
    return arena_format(arena, "%s-%08" PRIx64 "%03" PRIx64 "%02" PRIx64, prefix, cluster->now,
                        count_up(&cluster->names, cluster->now), cluster->salt & 0xff);
}

int64_t cluster_copy_document(SimCluster *cluster, int64_t source_id) {
    int64_t copy_id = 0;
    Query *row =
        db_query(cluster->source, SQL_DOCUMENT_TEXT, BIND_INTEGER(":document_id", source_id));
    while (query_next(row))
        copy_id = documents_intern(cluster->db, row_text(row, "body"));
    return copy_id;
}
