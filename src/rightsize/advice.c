#include "rightsize/advice.h"

#include "rightsize/histogram.h"
#include "sql.h"

static int64_t usage_at(Db *db, int64_t series_id, double percentile) {
    Arena scratch = {0};
    Histogram histogram = {0};
    Query *row = db_query(db, SQL_BINS_OF_SERIES, BIND_INTEGER(":series_id", series_id));
    while (query_next(row))
        histogram_merge_json(&histogram, &scratch, row_json(row, "bins"));
    int64_t usage = histogram_usage(&histogram, percentile);
    arena_free(&scratch);
    return usage;
}

AdviceBook *advice_load(Db *db, const Keying *keying, double percentile) {
    AdviceBook *book = memory_zeroed(sizeof *book);
    book->containers.arena = &book->arena;
    Query *row = db_query(db, SQL_LOAD_ADVICE, BIND_TEXT(":keyed_by", keying->text));
    while (query_next(row)) {
        void **place = table_place(&book->containers, row_text(row, "namespace"),
                                   row_text(row, "workload"), row_text(row, "container"));
        ContainerAdvice *advice = *place;
        if (!advice) {
            advice = *place = ARENA_NEW(&book->arena, ContainerAdvice);
            advice->workload = row_copy(row, "workload", &book->arena);
        }
        advice->is_guessed |= row_integer(row, "is_guessed") != 0;
        int64_t series_id = row_integer(row, "series_id");
        advice->of[resource_named(row_text(row, "resource"))] =
            (Advice){series_id,
                     row_integer(row, "samples"),
                     percentile == DEFAULT_PERCENTILE ? row_integer(row, "p80")
                                                      : usage_at(db, series_id, percentile),
                     row_integer(row, "peak"),
                     row_integer(row, "level"),
                     row_integer(row, "recent_peak"),
                     row_integer(row, "pods")};
    }
    return book;
}

void advice_free(AdviceBook *book) {
    if (!book)
        return;
    table_free(&book->containers);
    arena_free(&book->arena);
    free(book);
}

int64_t advice_floor(const Advice *advice, Resource resource, const SizingPolicy *policy) {
    return resource == MEMORY ? policy_recommend(policy, advice->recent_peak) : 0;
}

/* A guess from a pod's name may claim only samples that were filed on the same guess. */
const ContainerAdvice *advice_find(const AdviceBook *book, Workloads candidates,
                                   const char *container) {
    FOR_EACH (const Workload, workload, candidates) {
        const ContainerAdvice *advice =
            table_find(&book->containers, workload->namespace, workload->name, container);
        if (advice && (advice->is_guessed || !workload->is_guessed))
            return advice;
    }
    return NULL;
}
