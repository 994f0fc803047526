#include "rightsize/usage/holes.h"

#include "sql.h"

Holes holes_due(const Archive *archive, Arena *arena, Period wanted, int64_t now) {
    Holes holes = {0};
    Query *row = db_query(archive->db, SQL_DUE_HOLES, BIND_ARCHIVE(archive), BIND_PERIOD(wanted),
                          BIND_INTEGER(":now", now));
    while (query_next(row))
        LIST_PUSH(arena, holes,
                  (Hole){resource_named(row_text(row, "resource")),
                         {row_integer(row, "starts_at"), row_integer(row, "ends_at")}});
    return holes;
}

static void add_hole(const Archive *archive, Resource resource, Period period, int64_t asked_at) {
    db_run(archive->db, SQL_ADD_HOLE, BIND_ARCHIVE(archive), BIND_PERIOD(period),
           BIND_TEXT(":resource", resource_name(resource)),
           BIND_INTEGER_IF(":asked_at", asked_at != 0, asked_at));
}

bool holes_take(const Archive *archive, const PeriodUsage *refill) {
    Period hole = {0};
    int64_t asked_at = 0;
    Query *row =
        db_query(archive->db, SQL_TAKE_HOLE, BIND_ARCHIVE(archive), BIND_PERIOD(refill->period),
                 BIND_TEXT(":resource", resource_name(refill->refilled)));
    while (query_next(row)) {
        hole = (Period){row_integer(row, "starts_at"), row_integer(row, "ends_at")};
        asked_at = row_integer(row, "asked_at");
    }
    if (!hole.end)
        return false;
    add_hole(archive, refill->refilled, (Period){hole.start, refill->period.start}, asked_at);
    add_hole(archive, refill->refilled, (Period){refill->period.end, hole.end}, asked_at);
    return true;
}

/* A short silence is no hole, unless it is the whole reply. */
static void add_silences(const Archive *archive, const PeriodUsage *usage, Resource resource) {
    const Period period = usage->period;
    int64_t since = period.start;
    for (int64_t at = period.start; at <= period.end; at += STEP_SECONDS) {
        if (at < period.end && !usage->has_samples_at[resource][(at - period.start) / STEP_SECONDS])
            continue;
        if (at - since > LONGEST_BRIDGED_SECONDS || at - since == period.end - period.start)
            add_hole(archive, resource, (Period){since, at}, usage->refilled_at);
        since = at + STEP_SECONDS;
    }
}

void holes_add(const Archive *archive, const PeriodUsage *usage) {
    FOR_EACH_RESOURCE (resource)
        if (period_usage_is_of(usage, resource) && (usage->samples || usage->refilled_at))
            add_silences(archive, usage, resource);
}

void holes_drop_uncovered(Db *db) {
    db_run(db, SQL_DROP_UNCOVERED_HOLES);
}
