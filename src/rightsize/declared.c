#include "rightsize/declared.h"

#include "rightsize/advice.h"
#include "rightsize/classes.h"
#include "rightsize/histogram.h"
#include "sql.h"

typedef struct {
    Db *db;
    const Owners *owners;
    Keying keying;
    AdviceBook *book;
} Matching;

static void state(Db *db, const Advice *advice, Amounts amounts, int64_t pods) {
    if (advice->samples)
        db_run(db, SQL_STATE_REQUEST, BIND_INTEGER(":series_id", advice->series_id),
               BIND_INTEGER_IF(":request", amounts.request != UNSET, amounts.request),
               BIND_INTEGER_IF(":limit", amounts.limit != UNSET, amounts.limit),
               BIND_INTEGER(":pods", pods));
}

/* A pass from before the first collection kept only a pod's total. That will do if one container
 * is all that the workload has. */
static void match_total(const Matching *matching, const PodClassView *class, Workloads candidates) {
    FOR_EACH (const Workload, workload, candidates) {
        Query *row = db_query(
            matching->db, SQL_ONLY_CONTAINER, BIND_TEXT(":keyed_by", matching->keying.text),
            BIND_TEXT(":namespace", workload->namespace), BIND_TEXT(":workload", workload->name));
        const ContainerAdvice *advice =
            query_next(row) ? advice_find(matching->book, candidates, row_text(row, "container"))
                            : NULL;
        query_end(row);
        if (!advice)
            continue;
        FOR_EACH_RESOURCE (resource) {
            int64_t total = json_integer_at(class->request, resource_name(resource));
            state(matching->db, &advice->of[resource],
                  (Amounts){total ? MIN(total, LARGEST_AMOUNT) : UNSET, UNSET}, class->pods);
        }
        return;
    }
}

static void match_class(void *context, PodClassView *class) {
    const Matching *matching = context;
    const Workloads candidates = workload_candidates(class->arena, &matching->keying,
                                                     matching->owners, &class->pod.identity);
    if (!class->pod.containers.count)
        match_total(matching, class, candidates);
    FOR_EACH (const Container, container, class->pod.containers) {
        const ContainerAdvice *advice = advice_find(matching->book, candidates, container->name);
        /* An init container that has finished holds nothing that could be freed. */
        int64_t running = container->is_init && !container->is_sidecar ? 0 : class->pods;
        FOR_EACH_RESOURCE (resource)
            if (advice)
                state(matching->db, &advice->of[resource], container->found[resource], running);
    }
}

void declared_refresh(Db *db) {
    Arena arena = {0};
    Owners *owners = owners_load(db);
    db_script(db, SQL_START_REQUESTS);
    for (Query *row = db_query(db, SQL_KEYINGS); query_next(row);) {
        Matching matching = {db, owners, keying_from_text(&arena, row_text(row, "keyed_by"))};
        matching.book = advice_load(db, &matching.keying, DEFAULT_PERCENTILE);
        classes_visit(db, match_class, &matching);
        advice_free(matching.book);
    }
    db_script(db, SQL_CLOSE_REQUESTS);
    owners_free(owners);
    arena_free(&arena);
}
