/* Which pods a new node of each group runs before any other arrives. */
#include "base/text.h"
#include "plan/steps.h"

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
static Node with_undeclared_resources(Planner *planner, const Group *group) {
    const size_t resources = symbols_count(&planner->cluster->resources);
    Node node = group->template;
    node.allocatable = ARENA_ARRAY(planner->arena, int64_t, resources);
    for (size_t i = 0; i < resources; i++)
        node.allocatable[i] =
            group->template.capacity[i] ? group->template.allocatable[i] : INT64_MAX;
    return node;
}

static bool may_run_on(const Cluster *cluster, const Shape *shape, const Node *node) {
    return (!shape->needs->wants_gpu || node->gpus) &&
           fit_node(cluster, shape, node, NULL) != MATCH_NO;
}

static Daemons daemons_on(Planner *planner, const Node *node) {
    const Group *group = node->group;
    Daemons daemons = {0};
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
        if (may_run_on(planner->cluster, daemonset->shape, node))
            add_if_it_fits(planner, slot, &daemons, as_it_runs(group, *daemonset));

    layout_rewind(planner->layout, mark);
    return daemons;
}

static bool mentions(Requirements requirements, const Symbol *key) {
    FOR_EACH (const Requirement, requirement, requirements)
        if (requirement->key == key)
            return true;
    return false;
}

static bool daemons_select_by(const Cluster *cluster, const Symbol *key) {
    FOR_EACH (const Daemon, daemonset, cluster->daemonsets) {
        const Needs *needs = daemonset->shape->needs;
        if (mentions(needs->node_selector, key))
            return true;
        FOR_EACH (const NodeTerm, term, needs->node_affinity)
            if (mentions(term->labels, key))
                return true;
    }
    return false;
}

typedef LIST(Labels) Outcomes;

/* The labels that a new node may turn out to have, as far as DaemonSets tell them apart. Past the
 * limit a label keeps all of its values, and the daemons of each then count together. */
static Outcomes list_outcomes(Planner *planner, Labels labels) {
    enum {
        MOST_OUTCOMES = 64
    };
    Labels lenient = {0};
    FOR_EACH (const Label, label, labels)
        LIST_PUSH(planner->arena, lenient, (Label){label->key, label->value});
    Outcomes outcomes = {0};
    LIST_PUSH(planner->arena, outcomes, lenient);
    for (size_t i = 0; i < lenient.count;) {
        const Labels values = labels_with_key(lenient, lenient.items[i].key);
        i += values.count;
        if (values.count == 1 || outcomes.count * values.count > MOST_OUTCOMES ||
            !daemons_select_by(planner->cluster, values.items[0].key))
            continue;
        Outcomes narrowed = {0};
        FOR_EACH (const Labels, outcome, outcomes)
            FOR_EACH (const Label, value, values)
                LIST_PUSH(planner->arena, narrowed, labels_narrow(planner->arena, *outcome, value));
        outcomes = narrowed;
    }
    return outcomes;
}

/* A daemon, and how much of each resource is set aside in its name. */
typedef struct {
    Daemon daemon;
    int64_t *amounts;
} Share;
typedef LIST(Share) Shares;

static Share *share_of(Planner *planner, Shares *shares, const Daemon *daemon) {
    FOR_EACH (Share, share, *shares)
        if (share->daemon.shape == daemon->shape && text_equal(share->daemon.name, daemon->name))
            return share;
    const size_t resources = symbols_count(&planner->cluster->resources);
    LIST_PUSH(planner->arena, *shares,
              (Share){*daemon, ARENA_ARRAY(planner->arena, int64_t, resources)});
    return &shares->items[shares->count - 1];
}

/* Raises the shares of these daemons until all shares together would hold them. So a daemon of
 * 1 CPU for one instance type and a daemon of 3 for another get shares of 1 and 2. */
static void make_room_for(Planner *planner, Shares *shares, Daemons daemons) {
    const size_t resources = symbols_count(&planner->cluster->resources);
    int64_t *lack = ARENA_ARRAY(planner->arena, int64_t, resources);
    FOR_EACH (const Share, share, *shares)
        for (size_t i = 0; i < resources; i++)
            lack[i] -= share->amounts[i];
    FOR_EACH (const Daemon, daemon, daemons)
        FOR_EACH (const Request, request, daemon->shape->needs->requests)
            lack[request->resource->index] += request->amount;
    FOR_EACH (const Daemon, daemon, daemons) {
        int64_t *amounts = share_of(planner, shares, daemon)->amounts;
        FOR_EACH (const Request, request, daemon->shape->needs->requests) {
            const size_t i = request->resource->index;
            const int64_t more = MIN(request->amount - amounts[i], MAX(0, lack[i]));
            amounts[i] += more;
            lack[i] -= more;
        }
    }
}

static Daemon cut_to_share(Arena *arena, const Share *share) {
    Daemon daemon = share->daemon;
    Needs *needs = ARENA_NEW(arena, Needs);
    *needs = *daemon.shape->needs;
    needs->cpu_millicores = share->amounts[RESOURCE_CPU];
    needs->memory_bytes = share->amounts[RESOURCE_MEMORY];
    needs->requests.items = NULL;
    needs->requests.count = needs->requests.capacity = 0;
    FOR_EACH (const Request, request, daemon.shape->needs->requests)
        if (share->amounts[request->resource->index])
            LIST_PUSH(arena, needs->requests,
                      (Request){request->resource, share->amounts[request->resource->index]});
    Shape *shape = ARENA_NEW(arena, Shape);
    *shape = *daemon.shape;
    shape->needs = needs;
    daemon.shape = shape;
    return daemon;
}

/* Of each resource, they take the most that they would on any one node of the group. */
static Daemons daemons_of(Planner *planner, const Group *group) {
    const Outcomes outcomes = list_outcomes(planner, group->template.labels);
    Shares shares = {0};
    FOR_EACH (const Labels, labels, outcomes) {
        Node *node = ARENA_NEW(planner->arena, Node);
        *node = group->is_learned ? group->template : with_undeclared_resources(planner, group);
        node->labels = *labels;
        const Daemons daemons = daemons_on(planner, node);
        if (outcomes.count == 1)
            return daemons;
        make_room_for(planner, &shares, daemons);
    }
    Daemons daemons = {0};
    FOR_EACH (const Share, share, shares)
        LIST_PUSH(planner->arena, daemons, cut_to_share(planner->arena, share));
    return daemons;
}

void daemons_assign(Planner *planner) {
    const Cluster *cluster = planner->cluster;
    planner->plan->daemons = ARENA_ARRAY(planner->arena, Daemons, cluster->groups.count);
    FOR_EACH (const Group, group, cluster->groups)
        planner->plan->daemons[group->index] = daemons_of(planner, group);
}
