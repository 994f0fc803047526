/* Gives every node a verdict, and starts the removal of those that have been unneeded long enough.
 *
 * The drains are simulated one on top of another, and no unneeded node takes pods. So all the
 * unneeded nodes could go together. One that is due is simulated once more without those that are
 * not, since its pods may have fitted only because theirs had moved. */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/drain.h"
#include "plan/eviction.h"
#include "plan/limits.h"
#include "plan/pool.h"

typedef struct {
    Host *host;
    RemovalStep step; /* as it would be, if its removal started now */
    bool is_held;     /* its group cannot shrink just now */
    bool is_stuck;    /* nor will it, until someone ends a pause or unmarks another Machine */
} Candidate;
typedef LIST(Candidate) Candidates;

/* Rounded up, so that a share above a threshold never reads as equal to it. */
static double percent(double share) {
    return share > 1e-9 ? ceil(100 * share - 1e-9) : 0;
}

static bool is_little_used(const Node *node, Refusal *refusal) {
    double threshold = node->gpus ? node->group->gpu_threshold : node->group->threshold;
    if (node->utilization <= threshold)
        return true;
    REFUSE(refusal, REASON_UTILIZATION,
           "pods request %.0f%% of its %s, above the threshold of %g%%", percent(node->utilization),
           node->fullest_resource, 100 * threshold);
    return false;
}

static bool is_eligible(const Planner *planner, const Node *node, Refusal *refusal) {
    const Policy *policy = planner->policy;
    if (!node->group)
        REFUSE(refusal, REASON_NO_NODE_GROUP, "it is in no node group");
    else if (node_is_leaving(node))
        REFUSE(refusal, REASON_LEAVING, "it is being deleted, or is tainted for deletion");
    else if (!policy->scales_down)
        REFUSE(refusal, REASON_SCALE_DOWN_DISABLED, "--scale-down-enabled is false");
    else if (node->refuses_scale_down)
        REFUSE(refusal, REASON_SCALE_DOWN_DISABLED, "it has the annotation scale-down-disabled");
    else if (planner->cluster->health_problem)
        REFUSE(refusal, REASON_CLUSTER_UNHEALTHY, "%s", planner->cluster->health_problem);
    else if (node->group->is_frozen)
        REFUSE(refusal, node->group->fault_reason, "%s", node->group->fault_detail);
    else if (!node->instance->name)
        REFUSE(refusal, REASON_NO_MACHINE,
               "it has no Machine, so another node might go in its place");
    else if (node->instance->state == INSTANCE_SUSPENDED)
        REFUSE(refusal, REASON_SUSPENDED, "its instance is suspended or stopped");
    else if (node_is_starting(node))
        REFUSE(refusal, REASON_STARTING, "it is not ready yet");
    else if (!node->is_ready && !policy->scales_down_unready)
        REFUSE(refusal, REASON_SCALE_DOWN_DISABLED,
               "it is unready, and --scale-down-unready-enabled is false");
    else
        return pool_heeds_marks(planner_pool(planner, node->group), refusal) &&
               pool_is_above_minimum(planner_pool(planner, node->group), refusal) &&
               is_little_used(node, refusal);
    return false;
}

static bool expects_no_pod(const Host *host, Refusal *refusal) {
    if (host->expected)
        REFUSE(refusal, REASON_EXPECTS_PODS, "it is to take pod %s", host->expected);
    return !host->expected;
}

static bool list_pods(Planner *planner, Candidate *candidate, Refusal *refusal) {
    FOR_EACH (const Pod, pod, candidate->host->node->pods) {
        if (pod->shape->is_mirror || pod_is_expendable(pod) || pod->is_overdue)
            continue;
        if (pod->is_nominated) {
            candidate->host->expected = pod_full_name(planner->arena, pod);
            continue;
        }
        if (!eviction_is_allowed(planner, pod, refusal)) {
            refusal->pod = pod;
            return false;
        }
        if (pod_must_move(pod))
            LIST_PUSH(planner->arena, candidate->step.awaited, pod);
    }
    candidate->step.removal.had_pods = candidate->step.awaited.count > 0;
    return true;
}

static bool has_no_drain_hold(const Candidate *candidate, Refusal *refusal) {
    const DrainHold hold = candidate->host->node->drain_hold;
    if (!hold.reason || !candidate->step.removal.had_pods)
        return true;
    REFUSE(refusal, hold.reason, "%s, so it is not drained until %s", hold.cause,
           clock_format_time(refusal->arena, hold.until));
    FOR_EACH (const Pod *, pod, candidate->step.awaited)
        if ((*pod)->object_id == hold.pod_id)
            refusal->pod = *pod;
    return false;
}

static bool budgets_allow_drain(const Planner *planner, const Candidate *candidate,
                                Refusal *refusal) {
    FOR_EACH (const Pod *, pod, candidate->step.awaited) {
        if (!budgets_allow(planner, *pod, refusal)) {
            refusal->pod = *pod;
            return false;
        }
    }
    return true;
}

static void keep(Planner *planner, const Node *node, Refusal refusal) {
    *planner_verdict(planner, node) =
        (NodeVerdict){"kept", refusal.reason, refusal.detail, .blocker = refusal.pod};
}

/* Marked Machines first, since no other of their group can go before them, and then empty nodes.
 * Nodes that are stuck, and among the rest those that are held, come last, or they would keep room
 * and budgets from other groups for as long. Then those that were unneeded before, so that their
 * clocks run on. */
static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    const Node *x = a->host->node, *y = b->host->node;
    if (a->is_stuck != b->is_stuck)
        return a->is_stuck ? 1 : -1;
    if (x->instance->is_marked != y->instance->is_marked)
        return x->instance->is_marked ? -1 : 1;
    if (a->step.removal.had_pods != b->step.removal.had_pods)
        return a->step.removal.had_pods ? 1 : -1;
    if (a->is_held != b->is_held)
        return a->is_held ? 1 : -1;
    if (x->idle_since != y->idle_since)
        return COMPARE(x->idle_since ? x->idle_since : INT64_MAX,
                       y->idle_since ? y->idle_since : INT64_MAX);
    return x->utilization != y->utilization ? COMPARE(x->utilization, y->utilization)
                                            : COMPARE(x, y);
}

static Candidates find_candidates(Planner *planner) {
    Candidates candidates = {0};
    FOR_EACH (const Node, node, planner->cluster->nodes) {
        Candidate candidate = {planner_host(planner, node)};
        Refusal refusal = {planner->arena};
        if (planner_verdict(planner, node)->verdict)
            continue;
        if (is_eligible(planner, node, &refusal) && list_pods(planner, &candidate, &refusal) &&
            expects_no_pod(candidate.host, &refusal) && has_no_drain_hold(&candidate, &refusal) &&
            budgets_allow_drain(planner, &candidate, &refusal)) {
            candidate.is_held =
                !pool_may_shrink(planner_pool(planner, node->group), node->instance, &refusal);
            candidate.is_stuck = text_equal(refusal.reason, REASON_OTHER_MACHINE_MARKED) ||
                                 text_equal(refusal.reason, REASON_PAUSED);
            LIST_PUSH(planner->arena, candidates, candidate);
        } else {
            keep(planner, node, refusal);
        }
    }
    LIST_SORT(candidates, compare_candidates);
    return candidates;
}

/* Pods go first to nodes that stay anyway, and last to the candidates that are likeliest to go. */
static void reorder_homes(Planner *planner, Candidates candidates) {
    Hosts homes = {0};
    FOR_EACH (Host *, home, planner->homes)
        if (planner_verdict(planner, (*home)->node)->verdict)
            LIST_PUSH(planner->arena, homes, *home);
    for (size_t i = candidates.count; i-- > 0;)
        LIST_PUSH(planner->arena, homes, candidates.items[i].host);
    planner->homes = homes;
}

static bool some_group_grows(const Planner *planner) {
    FOR_EACH (Pool *, pool, planner->grown)
        if ((*pool)->ordered)
            return true;
    return false;
}

static bool a_drain_fails(const Planner *planner, const Group *group) {
    FOR_EACH (RemovalStep *, step, planner->plan->removals) {
        const Removal *removal = &(*step)->removal;
        if (((*step)->next == REMOVAL_FAIL || (*step)->next == REMOVAL_MISS) &&
            (!planner->policy->cooldowns_are_local ||
             (removal->instance && removal->instance->group == group)))
            return true;
    }
    return false;
}

static bool pass_may_shrink(const Planner *planner, const Node *node, Refusal *refusal) {
    const Policy *policy = planner->policy;
    const Pool *pool = planner_pool(planner, node->group);
    const Hold cooldown = pool->group->cooldown;
    bool grows = policy->cooldowns_are_local ? pool->ordered > 0 : some_group_grows(planner);
    if (pool->group->shrink_pause)
        REFUSE(refusal, REASON_PAUSED, "%s", pool->group->shrink_pause);
    else if (planner->new_pods)
        REFUSE(refusal, REASON_NEW_PODS, "%s", planner->new_pods);
    else if (cooldown.cause)
        REFUSE(refusal, REASON_COOLDOWN, "the cooldown of %s lasts until %s", cooldown.cause,
               clock_format_time(refusal->arena, cooldown.until));
    else if (grows && policy->delay_after_add_seconds)
        REFUSE(refusal, REASON_COOLDOWN,
               "this pass scales up, and the cooldown of --scale-down-delay-after-add follows");
    else if (policy->delay_after_failure_seconds && a_drain_fails(planner, node->group))
        REFUSE(
            refusal, REASON_COOLDOWN,
            "a removal has failed, and the cooldown of --scale-down-delay-after-failure follows");
    else
        return pool_may_shrink(pool, node->instance, refusal);
    return false;
}

static bool has_a_turn(const Planner *planner, const Candidate *candidate, Refusal *refusal) {
    const Policy *policy = planner->policy;
    if (planner->removals >= policy->max_removals)
        REFUSE(refusal, REASON_PARALLELISM, "--max-scale-down-parallelism is %" PRId64,
               policy->max_removals);
    else if (candidate->step.removal.had_pods && planner->drains >= policy->max_drains)
        REFUSE(refusal, REASON_PARALLELISM, "--max-drain-parallelism is %" PRId64,
               policy->max_drains);
    else
        return true;
    return false;
}

static void start_removal(Planner *planner, const Candidate *candidate, NodeVerdict *verdict) {
    const Node *node = candidate->host->node;
    RemovalStep *step =
        pool_remove(planner, node->instance, "scale-down", verdict->reason,
                    arena_format(planner->arena, "node %s: %s", node->name->text, verdict->detail));
    step->removal.had_pods = candidate->step.removal.had_pods;
    step->awaited = candidate->step.awaited;
    step->evictions = candidate->step.evictions;
    step->daemon_evictions = candidate->step.daemon_evictions;
    planner->removals++;
    planner->drains += step->removal.had_pods;
    limits_count(planner->limits, node, -1);
    if (!planner->cluster->is_dry)
        *verdict = (NodeVerdict){"draining", verdict->reason, "it is being drained"};
}

static NodeVerdict unneeded_verdict(Planner *planner, const Candidate *candidate) {
    Arena *arena = planner->arena;
    const Node *node = candidate->host->node;
    int64_t since = node->idle_since ? node->idle_since : planner->cluster->now;
    size_t pods = candidate->step.awaited.count;
    const char *cause =
        pods ? arena_format(arena, "it is %.0f%% used, and its %zu pod%s would fit on other nodes",
                            percent(node->utilization), pods, text_plural((int64_t)pods))
             : "it runs nothing that needs another node";
    return (NodeVerdict){"unneeded", pods ? REASON_PODS_FIT_ELSEWHERE : REASON_EMPTY,
                         arena_format(arena, "%s; %s since %s", cause,
                                      node->is_ready ? "unneeded" : "unready and unneeded",
                                      clock_format_time(arena, since)),
                         since};
}

static void judge_unneeded(Planner *planner, const Candidate *candidate) {
    const Node *node = candidate->host->node;
    const Pool *pool = planner_pool(planner, node->group);
    NodeVerdict *verdict = planner_verdict(planner, node);
    *verdict = unneeded_verdict(planner, candidate);
    int64_t due = verdict->idle_since +
                  (node->is_ready ? node->group->unneeded_seconds : node->group->unready_seconds);
    Refusal hold = {planner->arena};
    bool may_shrink = pass_may_shrink(planner, node, &hold);

    if (may_shrink && planner->cluster->now < due) {
        verdict->detail = arena_format(planner->arena, "%s, and may go at %s", verdict->detail,
                                       clock_format_time(planner->arena, due));
    } else if (may_shrink && pool_is_above_minimum(pool, &hold) &&
               limits_allow_removing(planner->limits, node, &hold) &&
               has_a_turn(planner, candidate, &hold) &&
               drain_simulate(planner, candidate->host, candidate->step.awaited, &hold)) {
        start_removal(planner, candidate, verdict);
    } else {
        verdict->reason = hold.reason;
        verdict->detail = arena_format(planner->arena, "%s, but %s", verdict->detail, hold.detail);
    }
}

static Candidates find_unneeded(Planner *planner, Candidates candidates) {
    Candidates unneeded = {0};
    size_t mark = layout_mark(planner->layout);
    FOR_EACH (Candidate, candidate, candidates) {
        Host *host = candidate->host;
        Refusal refusal = {planner->arena};
        if (expects_no_pod(host, &refusal) && budgets_allow_drain(planner, candidate, &refusal) &&
            drain_simulate(planner, host, candidate->step.awaited, &refusal)) {
            drain_pick_evictions(planner, host->node, &candidate->step);
            LIST_PUSH(planner->arena, unneeded, *candidate);
        } else {
            keep(planner, host->node, refusal);
        }
    }
    layout_rewind(planner->layout, mark);
    return unneeded;
}

/* A node may outlast its removal by minutes, and must not prop up a minimum meanwhile. */
static void discount_leaving_nodes(Planner *planner) {
    FOR_EACH (const Node, node, planner->cluster->nodes)
        if (node_is_leaving(node) ||
            text_equal(planner_verdict(planner, node)->verdict, "draining"))
            limits_count(planner->limits, node, -1);
}

void scale_down(Planner *planner) {
    discount_leaving_nodes(planner);
    Candidates candidates = find_candidates(planner);
    reorder_homes(planner, candidates);
    Candidates unneeded = find_unneeded(planner, candidates);
    FOR_EACH (const Candidate, candidate, unneeded)
        judge_unneeded(planner, candidate);
}
