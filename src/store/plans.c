#include "store/plans.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/random.h"
#include "base/text.h"
#include "sql.h"
#include "store/findings.h"

/* Covers what is done and why, but not the draws of the random expander: they change with the
 * seed, and a plan that they leave the same is the same plan. */
static Digest digest_decisions(const Plan *plan) {
    Buffer text = {0};
    FOR_EACH (const Decision, decision, plan->decisions) {
        buffer_format(&text, "%s %s %" PRId64 " %" PRId64 " %s %s\n", decision->kind,
                      decision->group->id, decision->target_before, decision->delta,
                      decision->reason, decision->detail);
        FOR_EACH (const ExpanderStep, step, decision->steps)
            buffer_format(&text, " %s %s %d %" PRId64 " %" PRId64 " %a\n", step->expander,
                          step->group->id, step->kept, step->nodes, step->pods,
                          text_equal(step->expander, "random") ? 0 : step->score);
    }
    Digest digest = digest_of(buffer_text(&text));
    buffer_free(&text);
    return digest;
}

static void record_decision(Db *db, const Run *run, const Decision *decision, Arena *scratch) {
    int64_t decision_id = db_integer(
        db, SQL_ADD_DECISION, BIND_INTEGER(":run_id", run->id),
        BIND_TEXT(":uid", run->is_dry ? NULL : random_uuid(scratch)),
        BIND_TEXT(":kind", decision->kind), BIND_TEXT(":node_group", decision->group->id),
        BIND_INTEGER(":group_id", decision->group->object_id),
        BIND_INTEGER(":target_before", decision->target_before),
        BIND_INTEGER(":delta", decision->delta), BIND_TEXT(":reason", decision->reason),
        BIND_TEXT(":detail", decision->detail));
    FOR_EACH (const ExpanderStep, step, decision->steps)
        db_run(db, SQL_ADD_EXPANDER_STEP, BIND_INTEGER(":decision_id", decision_id),
               BIND_INTEGER(":position", step->position), BIND_TEXT(":expander", step->expander),
               BIND_TEXT(":node_group", step->group->id), BIND_INTEGER(":nodes", step->nodes),
               BIND_INTEGER(":pods", step->pods),
               BIND_REAL_IF(":score", step->has_score, step->score),
               BIND_INTEGER(":kept", step->kept));
}

static void record_decisions(Db *db, const Run *run, const Plan *plan) {
    Arena scratch = {0};
    if (!run->is_dry || db_run(db, SQL_ADD_DRY_PLAN_IF_NEW, BIND_INTEGER(":run_id", run->id),
                               BIND_TEXT(":digest", digest_hex(&scratch, digest_decisions(plan)))))
        FOR_EACH (const Decision, decision, plan->decisions)
            record_decision(db, run, decision, &scratch);
    arena_free(&scratch);
}

static json_t *cause_to_json(const Cause *cause) {
    json_t *object = json_object();
    json_put_text(object, "node_group", cause->group ? cause->group->id : NULL);
    json_put_text(object, "reason", cause->reason);
    json_put_text(object, "detail", cause->detail);
    return object;
}

static void record_pod_verdicts(Db *db, const Run *run, const Plan *plan) {
    findings_start(db);
    FOR_EACH (const PodVerdict, verdict, plan->pod_verdicts) {
        json_t *causes = json_array();
        FOR_EACH (const Cause, cause, verdict->causes)
            json_array_append_new(causes, cause_to_json(cause));
        int64_t document_id = findings_document(
            db, json_pack("{ss so}", "verdict", verdict->verdict, "causes", causes));
        for (size_t i = 0; i < verdict->pods; i++)
            findings_state(db, verdict->object_ids[i], document_id);
    }
    findings_close(db, "pod", run->id);
}

static void record_daemons(Db *db, const Run *run, const Cluster *cluster, const Plan *plan) {
    findings_start(db);
    FOR_EACH (const Group, group, cluster->groups) {
        FOR_EACH (const Daemon, daemon, plan->daemons[group->index]) {
            json_t *requests = json_object();
            FOR_EACH (const Request, request, daemon->shape->needs->requests)
                json_put_integer(requests, request->resource->text, request->amount);
            json_t *finding = json_pack("{ss ss so}", "node_group", group->id, "daemon",
                                        daemon->name, "requests", requests);
            findings_state(db, group->object_id, findings_document(db, finding));
        }
    }
    findings_close(db, "daemon", run->id);
}

void plans_record(Db *db, const Run *run, const Cluster *cluster, const Plan *plan) {
    record_decisions(db, run, plan);
    record_pod_verdicts(db, run, plan);
    record_daemons(db, run, cluster, plan);
}
