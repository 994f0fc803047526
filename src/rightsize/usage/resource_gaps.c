#include "rightsize/usage/resource_gaps.h"

#include "sql.h"

ResourceGaps resource_gaps_due(const UsageStore *store, Arena *arena, Period wanted, int64_t now) {
    ResourceGaps gaps = {0};
    Query *row = db_query(store->db, SQL_DUE_RESOURCE_GAPS, BIND_USAGE_STORE(store),
                          BIND_PERIOD(wanted), BIND_INTEGER(":now", now));
    while (query_next(row))
        LIST_PUSH(arena, gaps,
                  (ResourceGap){resource_named(row_text(row, "resource")),
                                {row_integer(row, "starts_at"), row_integer(row, "ends_at")}});
    return gaps;
}

static void add_resource_gap(const UsageStore *store, Resource resource, Period period,
                             int64_t asked_at) {
    db_run(store->db, SQL_ADD_RESOURCE_GAP, BIND_USAGE_STORE(store), BIND_PERIOD(period),
           BIND_TEXT(":resource", resource_name(resource)),
           BIND_INTEGER_IF(":asked_at", asked_at != 0, asked_at));
}

bool resource_gaps_take(const UsageStore *store, const PeriodUsage *refill) {
    Period gap = {0};
    int64_t asked_at = 0;
    Query *row = db_query(store->db, SQL_TAKE_RESOURCE_GAP, BIND_USAGE_STORE(store),
                          BIND_PERIOD(refill->period),
                          BIND_TEXT(":resource", resource_name(refill->refilled)));
    while (query_next(row)) {
        gap = (Period){row_integer(row, "starts_at"), row_integer(row, "ends_at")};
        asked_at = row_integer(row, "asked_at");
    }
    if (!gap.end)
        return false;
    add_resource_gap(store, refill->refilled, (Period){gap.start, refill->period.start}, asked_at);
    add_resource_gap(store, refill->refilled, (Period){refill->period.end, gap.end}, asked_at);
    return true;
}

/* A short run of missing samples is not a gap, unless it spans the whole reply. */
static void add_gaps_of(const UsageStore *store, const PeriodUsage *usage, Resource resource) {
    const Period period = usage->period;
    int64_t since = period.start;
    for (int64_t at = period.start; at <= period.end; at += STEP_SECONDS) {
        if (at < period.end && !usage->has_samples_at[resource][(at - period.start) / STEP_SECONDS])
            continue;
        if (at - since > LONGEST_BRIDGED_SECONDS || at - since == period.end - period.start)
            add_resource_gap(store, resource, (Period){since, at}, usage->refilled_at);
        since = at + STEP_SECONDS;
    }
}

void resource_gaps_add(const UsageStore *store, const PeriodUsage *usage) {
    FOR_EACH_RESOURCE (resource)
        if (period_usage_is_of(usage, resource) && (usage->samples || usage->refilled_at))
            add_gaps_of(store, usage, resource);
}

void resource_gaps_drop_uncovered(Db *db) {
    db_run(db, SQL_DROP_UNCOVERED_GAPS);
}
