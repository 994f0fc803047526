#include "pass/shadow.h"

#include "plan/planner.h"
#include "sql.h"
#include "store/documents.h"
#include "store/findings.h"
#include "store/load.h"
#include "store/plans.h"

/* Takes ownership of rows of (object_id, finding). */
static void record_topic(Db *db, const Run *run, const char *topic, json_t *rows) {
    size_t i;
    const json_t *row;
    findings_start(db);
    json_array_foreach (rows, i, row)
        findings_state(db, json_integer_at(row, "object_id"),
                       documents_intern(db, json_text_at(row, "finding")));
    findings_close(db, topic, run->id);
    json_decref(rows);
}

/* News stands until there is more, so that the pass after it has nothing to end. */
static void record_news(Db *db, const Run *run, const char *topic, json_t *rows) {
    if (json_array_size(rows))
        record_topic(db, run, topic, rows);
    else
        json_decref(rows);
}

/* Leaves the caches as if the orders had not been given. The templates have not yet been derived,
 * so they learn nothing from the nodes that came of them. */
static void take_orders_back(Db *db, const Run *run) {
    findings_derive(db, "group", run->id);
    findings_derive(db, "instance", run->id);
    db_run(db, SQL_FIND_ORDERED_INSTANCES);
    db_run(db, SQL_DROP_ORDERED_INSTANCES);
    db_run(db, SQL_UNBIND_PODS,
           BIND_INTEGER(":status_id", documents_intern(db, "{\"unschedulable\":true}")));
    json_t *groups = db_rows(db, SQL_STATUSES_WITHOUT_ORDERS), *group;
    size_t i;
    json_array_foreach (groups, i, group)
        db_run(db, SQL_SET_GROUP_STATUS,
               BIND_INTEGER(":object_id", json_integer_at(group, "object_id")),
               BIND_INTEGER(":status_id", documents_intern(db, json_text_at(group, "status"))));
    json_decref(groups);
}

/* Returns the findings of the topic 'peer-order', and leaves no other trace. */
static json_t *plan_trial(Db *db, const Run *run, const Policy *policy) {
    Arena arena = {0};
    db_script(db, "SAVEPOINT trial");
    take_orders_back(db, run);
    findings_derive_all(db, run->id);
    Cluster *cluster = load_cluster(db, &arena);
    if (!db_has_failed(db))
        plans_record(db, run, cluster, planner_run_growth(&arena, cluster, policy), &arena);
    json_t *findings = db_rows(db, SQL_TRIAL_FINDINGS);
    db_script(db, "ROLLBACK TO trial; RELEASE trial");
    load_release(cluster);
    arena_free(&arena);
    return findings;
}

void shadow_note_changes(Db *db, const Run *run, const Policy *policy) {
    if (!run->is_dry || !db_integer(db, SQL_FLEET_CHANGED_BETWEEN_DRY_RUNS))
        return;
    db_script(db, SQL_START_SHADOW);
    db_run(db, SQL_FIND_RESIZES);
    bool has_orders = db_run(db, SQL_FIND_ORDERS) > 0;
    record_news(db, run, "outside-change", db_rows(db, SQL_OUTSIDE_CHANGES));
    if (has_orders) {
        db_run(db, SQL_RESUME_LAST_TRIAL);
        record_news(db, run, "peer-order", plan_trial(db, run, policy));
    }
}

void shadow_note_intents(Db *db, const Run *run) {
    record_topic(db, run, "dry-intent", run->is_dry ? db_rows(db, SQL_DRY_INTENTS) : NULL);
}
