/* Looks again at each removal that an earlier pass began. It goes on only while all that it was
 * decided on still holds, and while it makes progress. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/drain.h"
#include "plan/eviction.h"
#include "plan/pool.h"

/* What a kubelet gets, beyond the grace period, to report that a pod has ended. */
enum {
    TERMINATION_HEADROOM_SECONDS = 30
};

static bool instance_is_unchanged(const Removal *removal, Refusal *refusal) {
    const Instance *instance = removal->instance;
    const char *change = NULL;
    if (!removal->is_drain)
        change = instance->node || instance->had_node ? "has become a node after all" : NULL;
    else if (!instance->node)
        change = "has lost its node";
    else if (removal->tainted_at &&
             !(instance->node->is_hard_tainted && instance->node->is_drained_by_us))
        change = "has had the taint taken off its node";
    else if (instance->state == INSTANCE_SUSPENDED)
        change = "has been suspended";
    else if (instance->node->refuses_scale_down)
        change = "has had its node annotated scale-down-disabled";
    if (change)
        REFUSE(refusal, REASON_INSTANCE_CHANGED, "%s %s", instance->name, change);
    return !change;
}

static bool drain_is_still_wanted(const Planner *planner, Refusal *refusal) {
    if (!planner->policy->scales_down)
        REFUSE(refusal, REASON_SCALE_DOWN_DISABLED, "--scale-down-enabled is false");
    else if (planner->cluster->health_problem)
        REFUSE(refusal, REASON_CLUSTER_UNHEALTHY, "%s", planner->cluster->health_problem);
    else
        return true;
    return false;
}

/* A pod that this drain evicted is waited for to the end, unless its kubelet cannot end it. */
static bool is_awaited(const Removal *removal, const Node *node, const Pod *pod) {
    bool is_written_off =
        pod->is_overdue && (!node->is_ready || pod->deleting_at < removal->decided_at);
    return pod_must_move(pod) && !pod->is_nominated && !is_written_off;
}

static bool pods_can_leave(Planner *planner, RemovalStep *step, Refusal *refusal) {
    const Node *node = step->removal.instance->node;
    Pods staying = {0};
    FOR_EACH (const Pod, pod, node->pods) {
        if (!is_awaited(&step->removal, node, pod))
            continue;
        LIST_PUSH(planner->arena, step->awaited, pod);
        if (pod->deleting_at)
            continue;
        if (!eviction_is_allowed(planner, pod, refusal))
            return false;
        LIST_PUSH(planner->arena, staying, pod);
    }
    return drain_simulate(planner, planner_host(planner, node), staying, refusal);
}

static bool makes_progress(const Planner *planner, const RemovalStep *step, Refusal *refusal) {
    const Policy *policy = planner->policy;
    const Removal *removal = &step->removal;
    const Pod *ending = NULL, *staying = NULL;
    if (!removal->tainted_at)
        return true;
    /* Until the first eviction, a new pod may only have been bound as the taint was being set. */
    bool has_evicted = removal->progress_at > removal->tainted_at;
    int64_t closed_at = removal->tainted_at + (has_evicted ? 0 : policy->taint_delay_seconds + 1);
    FOR_EACH (const Pod *, pod, step->awaited) {
        if ((*pod)->created_at > closed_at) {
            REFUSE(refusal, REASON_POD_RETURNED, "pod %s was put on the node after it was tainted",
                   pod_full_name(refusal->arena, *pod));
            return false;
        }
        *((*pod)->deleting_at ? &ending : &staying) = *pod;
    }
    int64_t waited = planner->cluster->now - removal->progress_at;
    /* A pass has had its chance to evict, and something kept it from even asking. */
    bool was_hindered =
        !has_evicted && planner->cluster->witnessed_at > closed_at + policy->eviction_seconds;
    int64_t longest_end = policy->max_grace_seconds + TERMINATION_HEADROOM_SECONDS;
    if (ending && waited > longest_end)
        REFUSE(refusal, REASON_TERMINATION_TIMEOUT, "pod %s did not end within %s",
               pod_full_name(refusal->arena, ending),
               clock_format_duration(refusal->arena, longest_end));
    else if (staying && !ending && waited > policy->eviction_seconds &&
             (removal->was_refused || !step->evictions.count || was_hindered))
        REFUSE(refusal, REASON_EVICTION_TIMEOUT, "pod %s could not be evicted within %s",
               pod_full_name(refusal->arena, staying),
               clock_format_duration(refusal->arena, policy->eviction_seconds));
    else
        return true;
    return false;
}

/* Passes may be far apart, so one of them gets its chance after the deadline. */
static bool is_in_time(const Planner *planner, const Removal *removal, Refusal *refusal) {
    if (planner->cluster->witnessed_at < removal->deadline)
        return true;
    REFUSE(refusal, REASON_DRAIN_TIMEOUT, "it had made no progress by %s",
           clock_format_time(refusal->arena, removal->deadline));
    return false;
}

static void review_unlowered(Planner *planner, RemovalStep *step, Refusal *refusal) {
    const Removal *removal = &step->removal;
    Pool *pool = planner_pool(planner, removal->instance->group);
    /* By the next pass, the instances that this one orders will be there to be counted. */
    Pool before_growth = *pool;
    before_growth.ordered = 0;
    if (!instance_is_unchanged(removal, refusal) ||
        !pool_may_shrink(&before_growth, removal->is_drain ? removal->instance : NULL, refusal) ||
        !pool_is_above_minimum(pool, refusal) ||
        (removal->is_drain &&
         !(drain_is_still_wanted(planner, refusal) && pods_can_leave(planner, step, refusal)))) {
        step->next = REMOVAL_ABANDON;
        return;
    }
    if (removal->is_drain)
        drain_pick_evictions(planner, removal->instance->node, step);
    if (!makes_progress(planner, step, refusal) || !is_in_time(planner, removal, refusal)) {
        step->next = REMOVAL_FAIL;
        return;
    }
    planner->removals += removal->is_drain;
    planner->drains += removal->had_pods;
    pool->shrunk++;
    pool->removing++;
}

/* With its target lowered, a controller deletes instances until the rest match it. If they match,
 * and ours is among them, then another went in its place or the target was raised again. */
static bool was_missed(const Planner *planner, const Group *group) {
    int64_t instances = group->members;
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        instances += removal->is_lowered && removal->instance && removal->instance->group == group;
    return instances <= group->target_size;
}

static void give_verdict(Planner *planner, const RemovalStep *step) {
    const Removal *removal = &step->removal;
    const Node *node = removal->instance->node;
    NodeVerdict *verdict = planner_verdict(planner, node);
    if (step->next != REMOVAL_PROCEED) {
        *verdict =
            (NodeVerdict){"kept", step->reason,
                          arena_format(planner->arena, "its removal is undone: %s", step->detail)};
        return;
    }
    *verdict = (NodeVerdict){
        "draining", removal->had_pods ? REASON_PODS_FIT_ELSEWHERE : REASON_EMPTY,
        removal->is_lowered ? "it waits for its Machine to be deleted" : "it is being drained"};
}

void removals_review(Planner *planner) {
    FOR_EACH (const Removal, removal, planner->cluster->removals) {
        const Instance *instance = removal->instance;
        RemovalStep *step = ARENA_NEW(planner->arena, RemovalStep);
        Refusal refusal = {planner->arena};
        step->removal = *removal;
        if (!instance) {
            step->next = removal->is_lowered ? REMOVAL_MISS : REMOVAL_ABANDON;
            REFUSE(&refusal, REASON_GROUP_CHANGED, "its Machine is in no node group any more");
        } else if (!removal->is_lowered) {
            review_unlowered(planner, step, &refusal);
        } else if (removal->is_taken_back) {
            step->next = REMOVAL_MISS;
            REFUSE(&refusal, REASON_REMOVAL_TIMEOUT,
                   "the controller did not delete %s in time, so the target was raised again",
                   instance->name);
        } else if (was_missed(planner, instance->group)) {
            step->next = REMOVAL_MISS;
            REFUSE(&refusal, REASON_WRONG_INSTANCE,
                   "%s is still there, and its group is at its target of %" PRId64
                   ": another Machine went in its place, or the target was raised again",
                   instance->name, instance->group->target_size);
        }
        step->reason = refusal.reason;
        step->detail = refusal.detail;
        LIST_PUSH(planner->arena, planner->plan->removals, step);
        if (instance && instance->node)
            give_verdict(planner, step);
    }
}
