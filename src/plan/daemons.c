/* Which pods a new node of each group runs before any other arrives. */
#include "base/text.h"
#include "plan/state.h"

static bool has_daemonset(const Cluster *cluster, const Shape *shape) {
    FOR_EACH (const Daemon, daemonset, cluster->daemonsets)
        if (daemonset->shape->namespace == shape->namespace &&
            daemonset->shape->owner_name == shape->owner_name &&
            daemonset->shape->owner_kind == shape->owner_kind)
            return true;
    return false;
}

static void add_if_it_fits(Planner *planner, Slot *slot, Daemons *daemons, Daemon daemon) {
    if (fit_room(daemon.shape, slot, NULL)) {
        layout_place(planner->layout, slot, daemon.shape);
        LIST_PUSH(planner->arena, *daemons, daemon);
    }
}

static Daemons daemons_of(Planner *planner, const Group *group) {
    Daemons daemons = {0};
    size_t mark = layout_mark(planner->layout);
    Slot *slot = layout_add_node(planner->layout, &group->template, daemons);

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
        add_if_it_fits(planner, slot, &daemons, *daemon);
    FOR_EACH (const Daemon, daemonset, planner->cluster->daemonsets)
        if (fit_node(planner->cluster, daemonset->shape, &group->template, NULL) != MATCH_NO)
            add_if_it_fits(planner, slot, &daemons, *daemonset);

    layout_rewind(planner->layout, mark);
    return daemons;
}

void daemons_assign(Planner *planner) {
    const Cluster *cluster = planner->cluster;
    planner->plan->daemons = ARENA_ARRAY(planner->arena, Daemons, cluster->groups.count);
    FOR_EACH (const Group, group, cluster->groups)
        planner->plan->daemons[group->index] = daemons_of(planner, group);
}
