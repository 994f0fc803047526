/* Which pods a new node of each group runs before any other arrives. */
#include "base/text.h"
#include "plan/state.h"

static bool have_one_owner(const Shape *a, const Shape *b) {
    return a->namespace == b->namespace && a->owner_name == b->owner_name &&
           a->owner_kind == b->owner_kind && a->owner_api_group == b->owner_api_group;
}

static bool has_daemonset(const Cluster *cluster, const Shape *shape) {
    FOR_EACH (const Daemon, daemonset, cluster->daemonsets)
        if (have_one_owner(daemonset->shape, shape))
            return true;
    return false;
}

static void prefer_if_larger(Daemon *daemon, const Shape *seen) {
    const Needs *known = daemon->shape->needs;
    if (have_one_owner(daemon->shape, seen) &&
        (seen->needs->cpu_millicores > known->cpu_millicores ||
         seen->needs->memory_bytes > known->memory_bytes))
        *daemon = (Daemon){daemon->name, seen, .is_from_node = true, .has_daemonset = true};
}

/* Admission may make a pod larger than its template, with default requests or a sidecar. */
static Daemon as_it_runs(const Group *group, Daemon daemon) {
    if (group->model_node)
        FOR_EACH (const Pod, pod, group->model_node->pods)
            prefer_if_larger(&daemon, pod->shape);
    FOR_EACH (const Daemon, remembered, group->remembered_daemons)
        prefer_if_larger(&daemon, remembered->shape);
    return daemon;
}

static void add_if_it_fits(Planner *planner, Slot *slot, Daemons *daemons, Daemon daemon) {
    if (fit_room(daemon.shape, slot, NULL)) {
        layout_place(planner->layout, slot, daemon.shape);
        LIST_PUSH(planner->arena, *daemons, daemon);
    }
}

/* A declaration is seldom whole. Until a node shows otherwise, one is taken to have whatever else
 * its daemons ask for, such as ephemeral storage. */
static Node *with_undeclared_resources(Planner *planner, const Group *group) {
    const size_t resources = symbols_count(&planner->cluster->resources);
    Node *node = ARENA_NEW(planner->arena, Node);
    *node = group->template;
    node->allocatable = ARENA_ARRAY(planner->arena, int64_t, resources);
    for (size_t i = 0; i < resources; i++)
        node->allocatable[i] =
            group->template.capacity[i] ? group->template.allocatable[i] : INT64_MAX;
    return node;
}

/* Where a label has several values, a daemon that runs on any of them needs its room. */
static bool may_run_on(const Cluster *cluster, const Shape *shape, const Group *group) {
    if (shape->needs->wants_gpu && !group->template.gpus)
        return false;
    if (fit_node(cluster, shape, &group->template, NULL) != MATCH_NO)
        return true;
    for (size_t i = 0; group->variants.count > 1 && i < group->variants.count; i++)
        if (fit_node(cluster, shape, &group->variants.items[i], NULL) != MATCH_NO)
            return true;
    return false;
}

static Daemons daemons_of(Planner *planner, const Group *group) {
    Daemons daemons = {0};
    const Node *node =
        group->is_learned ? &group->template : with_undeclared_resources(planner, group);
    size_t mark = layout_mark(planner->layout);
    Slot *slot = layout_add_node(planner->layout, node, daemons);

    /* Static pods, and daemons of other controllers, are known only from a node that runs them. */
    if (group->model_node) {
        FOR_EACH (const Pod, pod, group->model_node->pods) {
            const Shape *shape = pod->shape;
            if (!shape->is_mirror && (!shape->is_daemon || has_daemonset(planner->cluster, shape)))
                continue;
            const char *name = arena_format(
                planner->arena, "%s/%s", shape->namespace->text,
                shape->is_mirror ? pod->name : text_or(shape->owner_name->text, pod->name));
            add_if_it_fits(planner, slot, &daemons, (Daemon){name, shape, true});
        }
    }
    FOR_EACH (const Daemon, daemon, group->remembered_daemons)
        if (!daemon->has_daemonset)
            add_if_it_fits(planner, slot, &daemons, *daemon);
    FOR_EACH (const Daemon, daemonset, planner->cluster->daemonsets)
        if (may_run_on(planner->cluster, daemonset->shape, group))
            add_if_it_fits(planner, slot, &daemons, as_it_runs(group, *daemonset));

    layout_rewind(planner->layout, mark);
    return daemons;
}

void daemons_assign(Planner *planner) {
    const Cluster *cluster = planner->cluster;
    planner->plan->daemons = ARENA_ARRAY(planner->arena, Daemons, cluster->groups.count);
    FOR_EACH (const Group, group, cluster->groups)
        planner->plan->daemons[group->index] = daemons_of(planner, group);
}
