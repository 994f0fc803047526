#include "act/evict.h"

#include "act/journal.h"
#include "base/log.h"
#include "kube/list.h"
#include "observe/ingest.h"
#include "observe/workload.h"
#include "sql.h"

typedef struct {
    Actor *actor;
    const Node *node;
    Survey *survey;
} Surveyor;

static void recognize(const Surveyor *surveyor, const Observation *pod, Arena *scratch) {
    Actor *actor = surveyor->actor;
    int64_t object_id =
        db_integer(actor->db, SQL_RECOGNIZE_POD, BIND_TEXT(":namespace", pod->namespace),
                   BIND_TEXT(":name", pod->name), BIND_TEXT(":uid", pod->uid),
                   BIND_TEXT(":node", surveyor->node->name->text),
                   BIND_TEXT(":metadata", json_canonical(scratch, pod->metadata)),
                   BIND_TEXT(":spec", json_canonical(scratch, pod->spec)));
    if (object_id)
        LIST_PUSH(actor->arena, surveyor->survey->residents,
                  (Resident){object_id, arena_copy(actor->arena, pod->uid), pod->deleting_at != 0});
    else if (!json_at(pod->metadata, "daemon") && !json_at(pod->metadata, "mirror"))
        surveyor->survey->has_stranger = true;
}

static bool on_pod(void *context, json_t *object, Error *error) {
    const Surveyor *surveyor = context;
    Arena scratch = {0};
    Observation pod;
    bool ok = ingest_read_for(surveyor->actor->staging, &KIND_POD, object, &scratch, &pod, error);
    if (ok && pod.role)
        recognize(surveyor, &pod, &scratch);
    ingest_release(&pod);
    arena_free(&scratch);
    return ok;
}

static void on_restart(void *context) {
    *((Surveyor *)context)->survey = (Survey){0};
}

bool evict_survey(Actor *actor, const Node *node, Survey *survey) {
    Surveyor surveyor = {actor, node, survey};
    const KubeFeed feed = {actor->client,
                           {"v1", "pods"},
                           arena_format(actor->arena, "spec.nodeName=%s", node->name->text),
                           KIND_POD.fields,
                           KIND_POD.has_tags,
                           &surveyor,
                           on_pod,
                           on_restart};
    Error error;
    *survey = (Survey){0};
    bool ok = kube_list(&feed, &error) && db_check(actor->db, &error);
    if (!ok)
        journal_failure(actor, error.message);
    return ok;
}

const Resident *evict_find(const Survey *survey, const Pod *pod) {
    FOR_EACH (const Resident, resident, survey->residents)
        if (resident->object_id == pod->object_id)
            return resident;
    return NULL;
}

/* The UID keeps a pod that has taken the name since from being evicted instead. */
static bool send_eviction(Actor *actor, const Pod *pod, const char *uid, Error *error) {
    const KubeTarget target = {"v1", "pods", pod->shape->namespace->text, pod->name};
    int64_t grace = MIN(pod->shape->needs->grace_seconds, actor->policy->max_grace_seconds);
    json_t *eviction =
        json_pack("{ss ss s{ss ss} s{sI s{ss?}}}", "apiVersion", "policy/v1", "kind", "Eviction",
                  "metadata", "namespace", target.namespace, "name", target.name, "deleteOptions",
                  "gracePeriodSeconds", (json_int_t)grace, "preconditions", "uid", uid);
    const KubeCall call = {
        "POST", arena_format(actor->arena, "%s/eviction", kube_path(actor->arena, target)),
        kube_action(actor->arena, "evict", target), "application/json",
        json_canonical(actor->arena, eviction)};
    json_decref(eviction);
    return kube_call(actor->client, &call, error);
}

bool evict_pods(Actor *actor, int64_t decision_id, const Survey *survey, Pods pods) {
    bool any_went = false;
    FOR_EACH (const Pod *, pod, pods) {
        const Resident *resident = evict_find(survey, *pod);
        if (!resident || resident->is_terminating || journal_is_halted(actor))
            continue;
        const char *name = pod_full_name(actor->arena, *pod);
        Error error;
        if (send_eviction(actor, *pod, resident->uid, &error)) {
            journal_action(actor, decision_id, "evict", name, "the API accepted its eviction");
            any_went = true;
            continue;
        }
        if (journal_is_halted(actor))
            break;
        if (kube_last_status(actor->client) == HTTP_NOT_FOUND) {
            /* The pod went by itself. */
            any_went = true;
            continue;
        }
        journal_setback(actor, decision_id, "refusal", name,
                        CAUSE(actor->arena, FACT_REPORTED, .message = error.message,
                              .http_status = kube_last_status(actor->client)));
        /* A budget that says "not now" is the API working as it should. */
        if (kube_last_status(actor->client) != HTTP_TOO_MANY_REQUESTS)
            log_warning("%s", error.message);
    }
    return any_went;
}
