/* The scheduler may have a rule that Plimsoll lacks. So when a pod that fits has waited past its
 * deadline, the nodes that are there stop counting for it, and one new node is tried for its whole
 * workload. If a pod is placed there, the rest get nodes as usual. If none is, no more are ordered.
 * Workloads take turns to order that node, so a scheduler that is down costs one and not one each.
 *
 *     NONE -> RUNNING <-> ACCEPTED
 *              ^ v
 *            REFUSED -> NONE, after a day
 */
#include "plan/scale_up/trial.h"

#include "base/digest.h"
#include "base/text.h"
#include "plan/scale_up/demand.h"

enum {
    LONGEST_REFUSAL_SECONDS = 24 * 60 * 60
};

typedef struct {
    const Shape *shape;
    Trial before, after;
} Workload;
typedef LIST(Workload) Workloads;

static bool are_of_one_workload(const Shape *a, const Shape *b) {
    return a == b || (*a->owner_name->text && a->namespace == b->namespace &&
                      a->owner_kind == b->owner_kind && a->owner_name == b->owner_name);
}

static Workload *find_workload(Workloads workloads, const Shape *shape) {
    FOR_EACH (Workload, workload, workloads)
        if (are_of_one_workload(workload->shape, shape))
            return workload;
    return NULL;
}

static int64_t digest_message(const PodClass *pods) {
    return digest_short(digest_of(text_or(pods->message, "")));
}

/* A scheduler that was down all through a trial has refused nothing. */
static bool is_on_trial(const Cluster *cluster, const PodClass *pods) {
    const Trial trial = pods->trial;
    if (trial.stage != TRIAL_REFUSED)
        return trial.stage != TRIAL_NONE;
    return cluster->now < trial.since + LONGEST_REFUSAL_SECONDS &&
           (!trial.first_message || trial.first_message == digest_message(pods));
}

static Trial new_trial(const Cluster *cluster) {
    Trial trial = {TRIAL_RUNNING, cluster->now};
    FOR_EACH (const Node, node, cluster->nodes)
        trial.last_node_id = MAX(trial.last_node_id, node->object_id);
    return trial;
}

static bool has_got_a_node(const Cluster *cluster, const Workload *workload) {
    FOR_EACH (const Shape *, shape, cluster->accepted_shapes)
        if (are_of_one_workload(workload->shape, *shape))
            return true;
    return false;
}

/* One that shared its trial node with a pod that got it may have lost only to that pod. */
static void note_acceptance(const Cluster *cluster, Workload *workload) {
    bool was_on_trial = workload->before.stage == TRIAL_RUNNING;
    bool is_accepted = has_got_a_node(cluster, workload);
    if (was_on_trial && is_accepted)
        workload->before.stage = workload->after.stage = TRIAL_ACCEPTED;
    else if (was_on_trial || (is_accepted && workload->before.stage == TRIAL_REFUSED))
        *workload = (Workload){workload->shape, .after = new_trial(cluster)};
}

static Workloads list_on_trial(const Planner *planner) {
    const Cluster *cluster = planner->cluster;
    Workloads workloads = {0};
    FOR_EACH (const PodClass, pods, cluster->pending)
        if (is_on_trial(cluster, pods) && !find_workload(workloads, pods->shape))
            LIST_PUSH(planner->arena, workloads, (Workload){pods->shape, pods->trial, pods->trial});
    if (cluster->accepted_shapes.count)
        FOR_EACH (Workload, workload, workloads)
            note_acceptance(cluster, workload);
    return workloads;
}

/* Other pods may have taken the room meanwhile, and then the scheduler is not to blame. */
static bool is_refused(Planner *planner, const PodClass *pods) {
    if (!pods->overdue_node)
        return false;
    if (pods->ignore_reason)
        return text_equal(pods->ignore_reason, REASON_NOMINATED);
    const NodePlan *host = planner_node(planner, pods->overdue_node);
    return !host->is_closed && fit_slot(planner->layout, pods->shape, host->slot, NULL);
}

static void note_refusal(Planner *planner, Workloads *workloads, const PodClass *pods) {
    Workload *workload = find_workload(*workloads, pods->shape);
    if (!workload)
        LIST_PUSH(planner->arena, *workloads,
                  (Workload){pods->shape, .after = new_trial(planner->cluster)});
    else if (pods->trial.stage && workload->before.stage == TRIAL_ACCEPTED)
        workload->after = new_trial(planner->cluster);
    else if (pods->trial.stage && workload->before.stage == TRIAL_RUNNING)
        workload->after.stage = TRIAL_REFUSED;
}

static void add_on_trial(Planner *planner, PodClasses *classes, PodClass pods, Trial after) {
    int64_t message = digest_message(&pods);
    bool is_unchanged = !pods.trial.stage || pods.trial.first_message == message;
    after.first_message = is_unchanged ? message : 0;
    pods.trial = after;
    LIST_PUSH(planner->arena, planner->plan->on_trial, pods);
    if (text_equal(pods.ignore_reason, REASON_NOMINATED))
        pods.ignore_reason = NULL;
    if (after.stage == TRIAL_RUNNING && !pods.ignore_reason) {
        PodClass first = pods;
        first.members.count = 1;
        LIST_PUSH(planner->arena, *classes, first);
        pods.members.items++;
        pods.members.count--;
        pods.ignore_reason = REASON_TRIAL_NODE;
    }
    if (pods.members.count)
        LIST_PUSH(planner->arena, *classes, pods);
}

PodClasses trial_review(Planner *planner) {
    const PodClasses pending = planner->cluster->pending;
    Workloads workloads = list_on_trial(planner);
    bool *are_refused = ARENA_ARRAY(planner->arena, bool, pending.count);
    for (size_t i = 0; i < pending.count; i++) {
        are_refused[i] = is_refused(planner, &pending.items[i]);
        if (are_refused[i])
            note_refusal(planner, &workloads, &pending.items[i]);
    }
    PodClasses classes = {0};
    for (size_t i = 0; i < pending.count; i++) {
        PodClass pods = pending.items[i];
        if (are_refused[i] || is_on_trial(planner->cluster, &pods)) {
            add_on_trial(planner, &classes, pods, find_workload(workloads, pods.shape)->after);
        } else {
            pods.trial = (Trial){TRIAL_NONE};
            LIST_PUSH(planner->arena, classes, pods);
        }
    }
    return classes;
}

bool trial_set_aside(Planner *planner, Demand *demand) {
    const PodClass *pods = demand->pods;
    if (pods->trial.stage != TRIAL_REFUSED || pods->ignore_reason)
        return false;
    demand_serve_because(planner, demand, demand_waiting(demand), VERDICT_UNHELPABLE,
                         (PodCause){CAUSE(planner->arena, FACT_SCHEDULER_REFUSES,
                                          .message = text_or(pods->message, "nothing"))});
    return true;
}

bool trial_pass_turn(Planner *planner) {
    Demand *next = NULL;
    FOR_EACH (Demand, demand, planner->demands) {
        planner->has_trial_node |= demand->pods->trial.stage == TRIAL_RUNNING && demand->served;
        if (!next && demand->awaits_turn && demand_waiting(demand))
            next = demand;
    }
    if (!next || planner->has_trial_node)
        return false;
    next->awaits_turn = false;
    return true;
}
