#include "plan/eviction.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"

/* The first two budgets that select a shape. */
typedef struct {
    bool is_known;
    const Budget *first, *second;
} Cover;

struct Budgets {
    Cover *covers; /* by shape */
    int64_t *left; /* by budget */
};

Budgets *budgets_open(const Planner *planner) {
    const Cluster *cluster = planner->cluster;
    Budgets *budgets = ARENA_NEW(planner->arena, Budgets);
    budgets->covers = ARENA_ARRAY(planner->arena, Cover, cluster->shapes.count);
    budgets->left = ARENA_ARRAY(planner->arena, int64_t, cluster->budgets.count);
    for (size_t i = 0; i < cluster->budgets.count; i++)
        budgets->left[i] = cluster->budgets.items[i].allowed;
    return budgets;
}

static Cover cover_of(const Planner *planner, const Shape *shape) {
    Cover *cover = &planner->budgets->covers[shape->index];
    if (!cover->is_known) {
        cover->is_known = true;
        FOR_EACH (const Budget, budget, planner->cluster->budgets)
            if (!cover->second && budget->namespace == shape->namespace &&
                selector_selects(budget->selector, shape->labels))
                *(cover->first ? &cover->second : &cover->first) = budget;
    }
    return *cover;
}

/* The API looks at no budget for a pod that has not started or is ending. */
static bool is_under_budgets(const Pod *pod) {
    return pod->is_started && !pod->deleting_at;
}

/* Returns what is left of the budget that the pod's eviction draws on, or NULL if it is free. */
static int64_t *account_of(const Planner *planner, const Pod *pod) {
    const Budget *budget = cover_of(planner, pod->shape).first;
    if (!budget || !is_under_budgets(pod) || (!pod->is_ready && budget->frees_unready_pods))
        return NULL;
    return &planner->budgets->left[budget - planner->cluster->budgets.items];
}

static bool has_at_most_one_budget(const Planner *planner, const Pod *pod, Refusal *refusal) {
    Cover cover = cover_of(planner, pod->shape);
    if (!cover.second || !is_under_budgets(pod))
        return true;
    REFUSE(refusal, REASON_SEVERAL_BUDGETS, "pod %s is under two disruption budgets, %s and %s",
           pod_full_name(refusal->arena, pod), cover.first->name, cover.second->name);
    return false;
}

bool budgets_allow(const Planner *planner, const Pod *pod, Refusal *refusal) {
    const int64_t *left = account_of(planner, pod);
    if (!left || *left > 0)
        return has_at_most_one_budget(planner, pod, refusal);
    const Budget *budget = cover_of(planner, pod->shape).first;
    REFUSE(refusal, REASON_DISRUPTION_BUDGET,
           "the disruption budget %s/%s allows no eviction of pod %s%s", budget->namespace->text,
           budget->name, pod_full_name(refusal->arena, pod),
           budget->allowed > 0 ? " beyond those for other nodes" : "");
    return false;
}

void budgets_spend(const Planner *planner, const Pod *pod) {
    int64_t *left = account_of(planner, pod);
    if (left)
        (*left)--;
}

static bool has_replica_count(const Shape *shape) {
    return shape_is_owned_by(shape, "ReplicaSet") ||
           shape_is_owned_by(shape, "ReplicationController");
}

static bool has_built_in_controller(const Shape *shape) {
    return has_replica_count(shape) || shape_is_owned_by(shape, "Job") ||
           shape_is_owned_by(shape, "StatefulSet") || shape_is_owned_by(shape, "DaemonSet");
}

/* Another project's StatefulSet stands in for the built-in one, and replaces its pods as that does.
 * No such promise goes with the other names: a Volcano Job may fail when it loses a pod. */
static bool has_trusted_controller(const Shape *shape) {
    return has_built_in_controller(shape) || text_equal(shape->owner_kind->text, "StatefulSet");
}

#define BLOCK(code, format, ...)                                                                   \
    do {                                                                                           \
        REFUSE(refusal, code, "pod %s " format, pod_full_name(refusal->arena, pod), __VA_ARGS__);  \
        return false;                                                                              \
    } while (0)

static bool controller_is_sound(const Policy *policy, const Pod *pod, Refusal *refusal) {
    const Shape *shape = pod->shape;
    if (!policy->keeps_custom_controllers || !has_built_in_controller(shape))
        return true;
    if (!shape->owner_exists)
        BLOCK(REASON_CONTROLLER_MISSING, "belongs to the %s %s, which does not exist",
              shape->owner_kind->text, shape->owner_name->text);
    if (has_replica_count(shape) && shape->owner_replicas < policy->min_replica_count)
        BLOCK(REASON_TOO_FEW_REPLICAS, "is one of %" PRId64 ", and --min-replica-count is %" PRId64,
              shape->owner_replicas, policy->min_replica_count);
    return true;
}

static bool can_be_made_again(const Planner *planner, const Pod *pod, Refusal *refusal) {
    const Policy *policy = planner->policy;
    const Shape *shape = pod->shape;
    int64_t movable_at = pod->created_at + policy->system_pod_grace_seconds;
    if (!*shape->owner_kind->text)
        BLOCK(REASON_NOT_REPLICATED, "has %s", "no controller");
    if (policy->keeps_custom_controllers && !has_trusted_controller(shape))
        BLOCK(REASON_NOT_REPLICATED, "is controlled by a %s%s%s, which is not a built-in kind",
              shape->owner_kind->text, shape->owner_api_group ? " of " : "",
              shape->owner_api_group ? shape->owner_api_group->text : "");
    if (policy->keeps_system_pods && text_equal(shape->namespace->text, "kube-system") &&
        !cover_of(planner, shape).first && planner->cluster->now <= movable_at)
        BLOCK(REASON_SYSTEM_POD,
              "is in kube-system and has no disruption budget; it stays until %s",
              clock_format_time(refusal->arena, movable_at));
    if (shape->safe_to_evict == EVICTION_REFUSED)
        BLOCK(REASON_NOT_SAFE_TO_EVICT, "has safe-to-evict=%s", "false");
    if (policy->keeps_local_storage && shape->local_volume)
        BLOCK(REASON_LOCAL_STORAGE, "keeps data on the node, in the volume %s",
              shape->local_volume);
    return true;
}

/* The first rule that has an opinion decides. */
bool eviction_is_allowed(const Planner *planner, const Pod *pod, Refusal *refusal) {
    const Shape *shape = pod->shape;
    if (!controller_is_sound(planner->policy, pod, refusal))
        return false;
    if (shape->is_daemon)
        return true;
    if (shape->needs->uses_dra || pod->has_dra_device)
        BLOCK(REASON_DRA_UNSUPPORTED, "uses %s devices, which are not supported", "DRA");
    if (shape->safe_to_evict == EVICTION_ON_COMPLETION)
        BLOCK(REASON_NOT_SAFE_TO_EVICT, "has safe-to-evict=%s, and still runs", "on-completion");
    return (shape->safe_to_evict == EVICTION_ALLOWED || can_be_made_again(planner, pod, refusal)) &&
           has_at_most_one_budget(planner, pod, refusal);
}
