/* Each mishap returns the name of what it befell, or NULL if it could not happen just now. */
#include "base/clock.h"
#include "rules/rules.h"
#include "scheduler.h"
#include "settings.h"

enum {
    MOST_NODES_LOST_FOR_GOOD = 2 /* more would make the cluster unhealthy, which stops scaling */
};

/* What a mishap may befall. The Machine and the node may be NULL. */
typedef struct {
    SimGroup *group;
    Object *machine, *node;
} Scene;

static int64_t after_a_spell(void) {
    return world.now + roll_between(30 * SECOND, LONGEST_SPELL);
}

static int64_t after_a_spell_or_never(void) {
    return one_in(3) ? NEVER : after_a_spell() + roll(LONGEST_SPELL);
}

static const char *until(const char *subject, int64_t end) {
    world_wake_at(world.now);
    return arena_format(&world.arena, "%s%s", subject, end == NEVER ? ", for good" : "");
}

static const char *lag_cache(Scene scene) {
    Shelf *shelves[] = {&world.pods, &world.nodes, &world.machines, &world.budgets};
    Shelf *shelf = shelves[roll(COUNT_OF(shelves))];
    shelf->cached_version = shelf_cached_version(shelf);
    shelf->lags_until = after_a_spell();
    return shelf->plural;
}

static const char *run_out_of_stock(Scene scene) {
    scene.group->out_of_stock_until = after_a_spell();
    return scene.group->name;
}

static const char *stall_controller(Scene scene) {
    scene.group->stalled_until = after_a_spell();
    return scene.group->name;
}

static bool is_deployment_at_rest(const SimGroup *group) {
    return group->object->shelf == &world.deployments && !group->old_set &&
           !group->lacks_template_until && !annotation_of(group->set->json, PAUSED_KEY) &&
           world.now >= group->set_is_paused_until;
}

static const char *mistype_template(Scene scene) {
    SimGroup *group = scene.group;
    if (!is_deployment_at_rest(group))
        return NULL;
    group->lacks_template_until = after_a_spell_or_never();
    fleet_publish_template(group);
    return until(group->name, group->lacks_template_until);
}

static const char *pause_set(Scene scene) {
    SimGroup *group = scene.group;
    if (!is_deployment_at_rest(group))
        return NULL;
    group->set_is_paused_until = after_a_spell_or_never();
    return until(group->name, group->set_is_paused_until);
}

static const char *pause_cluster(Scene scene) {
    if (fleet_cluster_is_paused())
        return NULL;
    world.cluster_is_paused_until = after_a_spell_or_never();
    return until("prod", world.cluster_is_paused_until);
}

static const char *spoil_image(Scene scene) {
    SimGroup *group = scene.group;
    if (!fleet_has_machines(group) || world.now < group->has_bad_image_until)
        return NULL;
    group->has_bad_image_until = after_a_spell_or_never();
    return until(group->name, group->has_bad_image_until);
}

static const char *stop_webhooks(Scene scene) {
    world.webhooks_are_down_until = world.now + roll(one_in(2) ? 3 * SECOND : 2 * MINUTE);
    return "prod";
}

/* As a scheduler's plugin or extender may: on the nodes that there are, or on any. */
static const char *refuse_workload(Scene scene) {
    SimWorkload *workload = &world.workloads.items[roll((int64_t)world.workloads.count)];
    if (workload->is_daemon || workload->was_refused)
        return NULL;
    workload->was_refused = true;
    workload->is_refused_everywhere = one_in(2);
    for (Object *node = first_on(&world.nodes); node; node = next_after(node))
        node->refused_workloads |= 1U << workload->index;
    return arena_format(&world.arena, "%s, on %s", workload->name,
                        workload->is_refused_everywhere ? "every node" : "the present nodes");
}

static const char *change_price(Scene scene) {
    if (!feature_is_on(FEATURE_PRICES) || world.is_in_pass)
        return NULL;
    scene.group->price = roll_between(1, 9);
    settings_write_prices();
    return scene.group->name;
}

static const char *forbid_writes(Scene scene) {
    scene.group->forbidden_until = after_a_spell();
    return scene.group->name;
}

static const char *spoil_bounds(Scene scene) {
    scene.group->has_bad_bounds ^= true;
    fleet_publish_bounds(scene.group);
    return scene.group->name;
}

static const char *change_bounds(Scene scene) {
    scene.group->min_size = roll(3);
    scene.group->max_size = scene.group->min_size + roll_between(1, 3);
    fleet_publish_bounds(scene.group);
    return scene.group->name;
}

static const char *roll_out(Scene scene) {
    SimGroup *group = scene.group;
    if (!is_deployment_at_rest(group) || json_true_at(group->object->json, "spec", "paused") ||
        fleet_cluster_is_paused())
        return NULL;
    group->is_disturbed = true;
    fleet_begin_rollout(group);
    return group->name;
}

static const char *set_replicas(Scene scene) {
    SimGroup *group = scene.group;
    const int64_t replicas = replicas_of(group->object->json) + (one_in(2) ? 1 : -1);
    if (replicas < 0 || replicas > group->max_size)
        return NULL;
    group->is_disturbed = true;
    object_patch(group->object, "{'spec': {'replicas': " NUMBER "}}", replicas);
    return arena_format(&world.arena, "%s to " NUMBER, group->name, replicas);
}

static const char *erase_decision(Scene scene) {
    if (!annotation_of(scene.group->object->json, DECISION_KEY))
        return NULL;
    object_patch(scene.group->object, "{'metadata': {'annotations': {'" DECISION_KEY "': null}}}");
    return scene.group->name;
}

static const char *mark_machine(Scene scene) {
    if (!scene.machine || annotation_of(scene.machine->json, DELETE_KEY))
        return NULL;
    scene.group->is_disturbed = true;
    object_patch(scene.machine, "{'metadata': {'annotations': {'" DELETE_KEY "': 'yes'}}}");
    scene.machine->other_mark_version = world.version;
    return scene.machine->name;
}

static const char *delete_machine(Scene scene) {
    if (!scene.machine)
        return NULL;
    scene.group->is_disturbed = true;
    machines_delete(scene.machine);
    return scene.machine->name;
}

static const char *close_node(Scene scene) {
    Object *node = scene.node;
    if (!node || annotation_of(node->json, DRAIN_KEY))
        return NULL;
    if (one_in(2)) {
        node->has_other_taint = true;
        node_set_taint(node, DELETION_TAINT, "NoSchedule");
    } else {
        node->has_other_cordon = true;
        object_patch(node, "{'spec': {'unschedulable': true}}");
    }
    return node->name;
}

static void reopen(Object *node) {
    node->has_other_taint = node->has_other_cordon = false;
    node_set_taint(node, DELETION_TAINT, NULL);
    object_patch(node, "{'spec': {'unschedulable': null}}");
    node->reopened_version = world.version;
}

static const char *reopen_node(Scene scene) {
    if (!scene.node || !has_taint(scene.node->json, DELETION_TAINT))
        return NULL;
    reopen(scene.node);
    return scene.node->name;
}

static void remove_other_cluster(void) {
    object_delete(world.other_cluster);
    world.other_cluster = NULL;
}

static const char *show_other_cluster(Scene scene) {
    if (world.other_cluster) {
        remove_other_cluster();
        return "it goes again";
    }
    const SimGroup group = {"yew", "blue", 4000, .max_size = 3, .type = "other"};
    world.other_cluster = fleet_create_group_object(&world.deployments, &group, "staging");
    return group.name;
}

static const char *take_lease(Scene scene) {
    Object *lease = first_on(&world.leases);
    if (!lease || !rules_lease_has_expired(lease))
        return NULL;
    const int64_t skew = one_in(2) ? 0 : one_in(4) ? YEAR / SECOND : roll_between(-250, 250);
    object_patch(lease,
                 "{'spec': {'holderIdentity': 'upstream', 'renewTime': '%s',"
                 " 'leaseDurationSeconds': " NUMBER "}}",
                 clock_format_time(&world.arena, world_seconds() + skew), roll_between(15, 200));
    world.leader = NULL;
    world.lease_changes++;
    return lease->name;
}

static bool may_lose_a_node(void) {
    return world.lost_for_good++ < MOST_NODES_LOST_FOR_GOOD;
}

static const char *kill_node(Scene scene) {
    if (!scene.node || !is_ready(scene.node->json))
        return NULL;
    machines_set_ready(scene.node, false);
    scene.node->due_at = one_in(2) && may_lose_a_node() ? NEVER : after_a_spell();
    return scene.node->name;
}

static const char *delete_node(Scene scene) {
    if (!scene.node || !fleet_has_machines(scene.group) || !may_lose_a_node())
        return NULL;
    object_delete(scene.node);
    return scene.node->name;
}

static const char *delete_pod(Scene scene) {
    Object *chosen = NULL;
    int64_t seen = 0;
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        if (is_ready(pod->json) && one_in(++seen))
            chosen = pod;
    if (chosen)
        workloads_end_pod(chosen);
    return chosen ? chosen->name : NULL;
}

/* As spec.nodeName does, past any taint. */
static const char *place_pod(Scene scene) {
    SimWorkload *workload = &world.workloads.items[roll((int64_t)world.workloads.count)];
    NodeInfos infos;
    node_infos_read(&infos, world.version, PODS_AS_THEY_ARE);
    NodeInfo *info = scene.node ? node_infos_find(&infos, scene.node) : NULL;
    if (!info || workload->is_daemon)
        return NULL;
    info->is_closed = false;
    if (!scheduler_fits(&infos, info, workload))
        return NULL;
    scene.node->had_pod_forced = true;
    workloads_scale(workload, workload->replicas + 1);
    workloads_bind(workloads_create_pod(workload), scene.node);
    return scene.node->name;
}

static const struct {
    Fault fault;
    const char *(*happen)(Scene scene);
} MISHAPS[] = {
    {FAULT_STALE_CACHE, lag_cache},
    {FAULT_STOCK_OUT, run_out_of_stock},
    {FAULT_STALLED_CONTROLLER, stall_controller},
    {FAULT_MISSING_TEMPLATE, mistype_template},
    {FAULT_PAUSED_SET, pause_set},
    {FAULT_PAUSED_CLUSTER, pause_cluster},
    {FAULT_BAD_IMAGE, spoil_image},
    {FAULT_WEBHOOK_DOWN, stop_webhooks},
    {FAULT_HIDDEN_REFUSAL, refuse_workload},
    {FAULT_NEW_PRICE, change_price},
    {FAULT_FORBIDDEN_GROUP, forbid_writes},
    {FAULT_BAD_BOUNDS, spoil_bounds},
    {FAULT_NEW_BOUNDS, change_bounds},
    {FAULT_ROLLOUT, roll_out},
    {FAULT_OTHER_REPLICAS, set_replicas},
    {FAULT_OTHER_PUT, erase_decision},
    {FAULT_OTHER_MARK, mark_machine},
    {FAULT_OTHER_DELETION, delete_machine},
    {FAULT_OTHER_TAINT, close_node},
    {FAULT_TAINT_REMOVED, reopen_node},
    {FAULT_OTHER_CLUSTER, show_other_cluster},
    {FAULT_OTHER_LEADER, take_lease},
    {FAULT_NODE_DIES, kill_node},
    {FAULT_NODE_VANISHES, delete_node},
    {FAULT_POD_DIES, delete_pod},
    {FAULT_POD_PLACED, place_pod},
};

/* What is being acted on is the likeliest to be hit, since that is where a race does harm. */
static Scene choose_scene(Object *near) {
    if (near && near->shelf == &world.pods)
        near = near->node;
    if (near && near->shelf == &world.nodes)
        near = near->owner;
    Scene scene = {near && near->group && group_exists(near->group) ? near->group
                                                                    : fleet_any_group()};
    const bool hits_it = one_in(2);
    int64_t seen = 0;
    for (Object *machine = first_on(scene.group->machines); machine; machine = next_after(machine))
        if (machine->group == scene.group && !is_deleting(machine->json) &&
            !(hits_it && near && scene.machine == near) &&
            (one_in(++seen) || (hits_it && machine == near)))
            scene.machine = machine;
    if (scene.machine && scene.machine->node && scene.machine->node->json)
        scene.node = scene.machine->node;
    return scene;
}

void mishaps_happen(Object *near) {
    for (size_t i = 0; i < COUNT_OF(MISHAPS); i++) {
        const char *subject =
            fault_is_due(MISHAPS[i].fault) ? MISHAPS[i].happen(choose_scene(near)) : NULL;
        if (subject)
            fault_note(MISHAPS[i].fault, subject);
    }
}

/* Spells run out by themselves. What is for good stays, as do bad annotations, marks and cordons.
 */
void mishaps_end(void) {
    if (world.other_cluster)
        remove_other_cluster();
    for (Object *node = first_on(&world.nodes); node; node = next_after(node))
        if (node->has_other_taint && !is_deleting(node->owner->json))
            reopen(node);
    world_wake_at(world.now);
}
