#include "rightsize/declared_requests.h"

#include "rightsize/histogram.h"
#include "rightsize/pod_classes.h"
#include "rightsize/recommender.h"
#include "sql.h"

typedef struct {
    Db *db;
    const Owners *owners;
    WorkloadKey workload_key;
    Recommender *recommender;
} Matching;

static void add_request(Db *db, const UsageSummary *summary, Amounts amounts, int64_t pods) {
    if (summary->samples)
        db_run(db, SQL_ADD_DECLARED_REQUEST, BIND_INTEGER(":series_id", summary->series_id),
               BIND_INTEGER_IF(":request", amounts.request != UNSET, amounts.request),
               BIND_INTEGER_IF(":limit", amounts.limit != UNSET, amounts.limit),
               BIND_INTEGER(":pods", pods));
}

/* A pass from before the first collection kept only a pod's total. That is enough if the
 * workload has only one container. */
static void match_total(const Matching *matching, const PodClassView *class, Workloads candidates) {
    const ContainerUsage *usage = recommender_find_only(matching->recommender, matching->db,
                                                        &matching->workload_key, candidates);
    if (!usage)
        return;
    FOR_EACH_RESOURCE (resource) {
        int64_t total = json_integer_at(class->request, resource_name(resource));
        add_request(matching->db, &usage->of[resource],
                    (Amounts){total ? MIN(total, LARGEST_AMOUNT) : UNSET, UNSET}, class->pods);
    }
}

static void match_class(void *context, PodClassView *class) {
    const Matching *matching = context;
    const Workloads candidates = workload_candidates(class->arena, &matching->workload_key,
                                                     matching->owners, &class->pod.identity);
    if (!class->pod.containers.count)
        match_total(matching, class, candidates);
    FOR_EACH (const Container, container, class->pod.containers) {
        const ContainerUsage *usage =
            recommender_find(matching->recommender, candidates, container->name);
        /* An init container that has finished holds nothing that could be freed. */
        int64_t running = container->is_init && !container->is_sidecar ? 0 : class->pods;
        FOR_EACH_RESOURCE (resource)
            if (usage)
                add_request(matching->db, &usage->of[resource], container->found[resource],
                            running);
    }
}

void declared_requests_refresh(Db *db) {
    Arena arena = {0};
    Owners *owners = owners_load(db);
    db_script(db, SQL_START_DECLARED_REQUESTS);
    for (Query *row = db_query(db, SQL_WORKLOAD_KEYS); query_next(row);) {
        Matching matching = {db, owners, workload_key_from_text(&arena, row_text(row, "keyed_by"))};
        matching.recommender = recommender_load(db, &matching.workload_key, DEFAULT_PERCENTILE);
        pod_classes_visit(db, match_class, &matching);
        recommender_free(matching.recommender);
    }
    db_script(db, SQL_STORE_DECLARED_REQUESTS);
    owners_free(owners);
    arena_free(&arena);
}
