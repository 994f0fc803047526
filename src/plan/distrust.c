/* The scheduler may have a rule that Plimsoll lacks. So when a pod that fits has waited past its
 * deadline, the nodes that are there stop counting for it, and one new node is tried for its whole
 * workload. If a pod is placed there, the rest get nodes as usual. If none is, no more are ordered.
 * Workloads take turns to order that node, so a scheduler that is down costs one and not one each.
 *
 *     TRUSTED -> TRIAL -> REFUSED
 *                  ^ v
 *                ACCEPTED
 */
#include "plan/distrust.h"

#include "base/text.h"

typedef struct {
    const Shape *shape;
    Distrust before, after;
    bool has_trial_pod;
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

static Workloads list_distrusted(const Planner *planner) {
    Workloads workloads = {0};
    FOR_EACH (const PodClass, pods, planner->cluster->pending)
        if (pods->distrust.stage && !find_workload(workloads, pods->shape))
            LIST_PUSH(planner->arena, workloads,
                      (Workload){pods->shape, pods->distrust, pods->distrust});
    FOR_EACH (const Shape *, shape, planner->cluster->accepted_shapes) {
        Workload *workload = find_workload(workloads, *shape);
        if (workload && workload->before.stage == DISTRUST_TRIAL)
            workload->before.stage = workload->after.stage = DISTRUST_ACCEPTED;
    }
    return workloads;
}

/* Other pods may have taken the room meanwhile, and then the scheduler is not to blame. */
static bool is_refused(Planner *planner, const PodClass *pods) {
    if (!pods->is_overdue || pods->ignore_reason)
        return pods->is_overdue && text_equal(pods->ignore_reason, REASON_NOMINATED);
    FOR_EACH (Host *, home, planner->homes)
        if (distrust_allows(pods, (*home)->node) &&
            fit_slot(planner->layout, pods->shape, (*home)->slot, NULL))
            return true;
    return false;
}

static Distrust new_trial(const Cluster *cluster) {
    Distrust trial = {DISTRUST_TRIAL, cluster->now};
    FOR_EACH (const Node, node, cluster->nodes)
        trial.last_node_id = MAX(trial.last_node_id, node->object_id);
    return trial;
}

static void note_refusal(Planner *planner, Workloads *workloads, const PodClass *pods) {
    Workload *workload = find_workload(*workloads, pods->shape);
    if (!workload)
        LIST_PUSH(planner->arena, *workloads,
                  (Workload){pods->shape, .after = new_trial(planner->cluster)});
    else if (pods->distrust.stage && workload->before.stage == DISTRUST_ACCEPTED)
        workload->after = new_trial(planner->cluster);
    else if (pods->distrust.stage)
        workload->after.stage = DISTRUST_REFUSED;
}

static void add_distrusted(Planner *planner, PodClasses *classes, PodClass pods,
                           Workload *workload) {
    pods.distrust = workload->after;
    LIST_PUSH(planner->arena, planner->plan->distrusted, pods);
    if (text_equal(pods.ignore_reason, REASON_NOMINATED))
        pods.ignore_reason = NULL;
    if (pods.distrust.stage == DISTRUST_TRIAL && !pods.ignore_reason) {
        if (!workload->has_trial_pod) {
            PodClass first = pods;
            first.object_ids.count = 1;
            LIST_PUSH(planner->arena, *classes, first);
            pods.object_ids.items++;
            pods.object_ids.count--;
        }
        workload->has_trial_pod = true;
        pods.ignore_reason = REASON_TRIAL_NODE;
    }
    if (pods.object_ids.count)
        LIST_PUSH(planner->arena, *classes, pods);
}

PodClasses distrust_review(Planner *planner) {
    const PodClasses pending = planner->cluster->pending;
    Workloads workloads = list_distrusted(planner);
    bool *are_refused = ARENA_ARRAY(planner->arena, bool, pending.count);
    for (size_t i = 0; i < pending.count; i++) {
        are_refused[i] = is_refused(planner, &pending.items[i]);
        if (are_refused[i])
            note_refusal(planner, &workloads, &pending.items[i]);
    }
    if (!workloads.count)
        return pending;

    PodClasses classes = {0};
    for (size_t i = 0; i < pending.count; i++) {
        const PodClass pods = pending.items[i];
        if (are_refused[i] || pods.distrust.stage)
            add_distrusted(planner, &classes, pods, find_workload(workloads, pods.shape));
        else
            LIST_PUSH(planner->arena, classes, pods);
    }
    return classes;
}

bool distrust_set_aside(Planner *planner, Demand *demand) {
    const PodClass *pods = demand->pods;
    if (pods->distrust.stage != DISTRUST_REFUSED || pods->ignore_reason)
        return false;
    demand_serve_because(
        planner, demand, demand_waiting(demand), "unhelpable",
        (Cause){NULL, REASON_SCHEDULER_REFUSES,
                arena_format(planner->arena,
                             "the scheduler refuses nodes that seem to have room, and a new one "
                             "too; it says: %s",
                             text_or(pods->message, "nothing"))});
    return true;
}

bool distrust_pass_turn(Planner *planner) {
    Demand *next = NULL;
    FOR_EACH (Demand, demand, planner->demands) {
        planner->has_trial_node |= demand->pods->distrust.stage == DISTRUST_TRIAL && demand->served;
        if (!next && demand->awaits_turn && demand_waiting(demand))
            next = demand;
    }
    if (!next || planner->has_trial_node)
        return false;
    next->awaits_turn = false;
    return true;
}
