/* What must come true once the faults have stopped. */
#include "../scheduler.h"
#include "checks.h"

#define SHORTFALL(rule, ...) ((Shortfall){rule, arena_format(&world.arena, __VA_ARGS__)})

static const char HAS_OPEN_FAULT[] =
    "SELECT 1 FROM open_faults WHERE node_group LIKE '%/' || :name";

static const char HOLDS_STRANDED_POD[] = "SELECT 1 FROM node_verdicts WHERE node = :name AND "
                                         "reason = 'stranded-pod' AND last_run IS NULL";

static const char IS_UNNEEDED[] =
    "SELECT 1 FROM node_verdicts WHERE node = :name AND verdict = 'unneeded' AND last_run IS NULL";

static int64_t target_of(const SimGroup *group) {
    return group_exists(group) ? replicas_of(group->object->json) : 0;
}

/* A copy of a group whose template is missing is given its own, and so works. */
static bool may_be_created(const SimGroup *offered) {
    int64_t own = 0;
    FOR_EACH_GROUP (group)
        own += group->original != NULL;
    return offered->original && own < world.bounds.own_groups && !fleet_cluster_is_paused();
}

/* A Machine that never goes takes up a place too. */
static int64_t most_nodes_of(const SimGroup *group) {
    int64_t machines = 0;
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine))
        machines += machine->group == group;
    return MAX(target_of(group), machines);
}

static bool may_grow(const SimGroup *group) {
    Extent total = {0};
    FOR_EACH (const SimGroup, each, world.groups)
        extent_add(&total, each, most_nodes_of(each) + (each == group));
    if (!extent_is_within_bounds(total) || rules_may_be_paused(group, GROWS))
        return false;
    return group_exists(group) ? fleet_can_grow(group) && !group->has_bad_bounds &&
                                     most_nodes_of(group) < group->max_size
                               : may_be_created(group);
}

/* A pod that waits, and that a new node of the group has room for. */
static const Object *find_pod_for(Floor *floor, const SimGroup *group, bool counts_refused) {
    const Seat *seat = floor_add_node(floor, group);
    const Object *pod = first_on(&world.pods);
    while (pod && (pod->node || (pod->workload->is_refused_everywhere && !counts_refused) ||
                   !floor_fits_pod(floor, seat, pod)))
        pod = next_after(pod);
    floor->count--;
    return pod;
}

static Shortfall find_waiting_pod(Floor *floor) {
    FOR_EACH (const SimGroup, group, world.groups) {
        const Object *pod = find_pod_for(floor, group, false);
        if (pod && may_grow(group))
            return SHORTFALL("pods-run", "%s waits, and a new node of %s would take it", pod->name,
                             text_or(group->name, group->type));
    }
    return (Shortfall){0};
}

static Shortfall find_unexplained_refusal(Floor *floor) {
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        FOR_EACH (const Seat, seat, *floor)
            if (!pod->node && pod->was_refused && !seat->is_closed &&
                !is_deleting(seat->node->owner->json) && floor_fits_pod(floor, seat, pod) &&
                !waits_quote_scheduler(pod))
                return SHORTFALL(
                    "waits", "%s is refused, and the scheduler's message is not listed", pod->name);
    return (Shortfall){0};
}

static Shortfall find_empty_own_group(Floor *floor) {
    FOR_EACH_GROUP (group)
        if (group->original && !most_nodes_of(group) && !group->min_size &&
            !group->has_bad_bounds && !rules_may_be_paused(group, SHRINKS) &&
            !find_pod_for(floor, group, true))
            return SHORTFALL("no-leftovers", "%s is empty, and stays", group->name);
    return (Shortfall){0};
}

/* A group does not shrink while a Machine in deletion holds a place in its target. That place is
 * not given up while a node is lost or unready, since the controller might delete that node. */
static bool must_keep_held_place(const SimGroup *group) {
    int64_t staying = 0;
    bool has_endless_deletion = false, has_bad_node = false;
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine)) {
        if (machine->group != group)
            continue;
        has_endless_deletion |= machines_never_goes(machine);
        if (is_deleting(machine->json))
            continue;
        staying++;
        has_bad_node |= machine->node && !is_ready(machine->node->json);
    }
    return has_endless_deletion && has_bad_node && staying < target_of(group);
}

/* Another writer's mark would make the controller delete that Machine instead. It also keeps a
 * pass from giving up the place of one that lingers. */
static bool may_go(const Object *machine) {
    const SimGroup *group = machine->group;
    for (Object *other = first_on(&world.machines); other; other = next_after(other))
        if (other->group == group && other != machine &&
            (other->other_mark_version ||
             (machine->other_mark_version && machines_never_goes(other))))
            return false;
    return !is_deleting(machine->json) && fleet_has_machines(group) && fleet_can_grow(group) &&
           fleet_can_shrink(group) && !rules_may_be_paused(group, SHRINKS) &&
           !group->has_bad_bounds && target_of(group) > group->min_size &&
           !must_keep_held_place(group);
}

static bool is_free_to_move(const SimWorkload *workload) {
    for (Object *budget = first_on(&world.budgets); budget; budget = next_after(budget))
        if (budget->workload == workload &&
            !json_integer_at(budget->json, "status", "disruptionsAllowed"))
            return false;
    return workload->budgets < 2 && !workload->tolerates_drains &&
           !text_equal(workload->safe_to_evict, "false");
}

/* An unneeded node takes no pods, even if something holds its removal back. */
static bool is_no_destination(const Object *node) {
    return is_deleting(node->owner->json) ||
           (!may_go(node->owner) &&
            db_integer(program->db, IS_UNNEEDED, BIND_TEXT(":name", node->name)));
}

/* If one node has room for them all, then no order of placing them can fail. */
static bool fit_together(Floor floor, size_t from, size_t to) {
    const Seat leaving = floor.items[from];
    floor.items[from] = (Seat){leaving.node, leaving.pool};
    floor.items[to].is_closed |= from != to && is_no_destination(floor.items[to].node);
    FOR_EACH (const SimWorkload, each, world.workloads) {
        /* A pass may doubt that the webhook will lower a request. */
        SimWorkload largest = *each, *workload = &largest;
        largest.millicores = MAX(each->millicores, each->written_millicores);
        for (int64_t i = 0; !workload->is_daemon && i < leaving.pods[workload->index]; i++) {
            if (floor.items[to].is_closed || !is_free_to_move(each) ||
                leaving.node->had_pod_forced || !floor_fits(&floor, &floor.items[to], workload))
                return false;
            seat_add_pods(&floor.items[to], workload, 1);
        }
    }
    return true;
}

/* Which waiting pod took the place of an evicted one depends on when a pass looked. */
static bool is_refuge(const Object *node) {
    return node->took_waiting_pod &&
           db_integer(program->db, HOLDS_STRANDED_POD, BIND_TEXT(":name", node->name));
}

static Shortfall find_unneeded_node(Floor *floor) {
    for (size_t from = 0; from < floor->count; from++) {
        const Seat *seat = &floor->items[from];
        const int64_t size = seat->node->group->millicores;
        if (!may_go(seat->node->owner) || is_refuge(seat->node) ||
            100 * (size - seat->free_millicores) > world.bounds.threshold * size)
            continue;
        for (size_t to = 0; to < floor->count; to++)
            if (fit_together(*floor, from, to))
                return SHORTFALL("nodes-go", "%s is not needed, and stays", seat->node->name);
    }
    return (Shortfall){0};
}

static Shortfall find_leftover(Floor *floor) {
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine)) {
        const json_t *node = machine->node ? machine->node->json : NULL;
        if (machines_never_goes(machine) || !fleet_can_grow(machine->group) ||
            !fleet_can_shrink(machine->group))
            continue; /* deadlines.c judges those */
        if (!machine->node && may_go(machine))
            return SHORTFALL("nodes-go", "%s has no node, and stays", machine->name);
        if (annotation_of(machine->json, DECISION_KEY) ||
            (annotation_of(machine->json, DELETE_KEY) && !machine->other_mark_version))
            return SHORTFALL("no-leftovers", "%s is still marked", machine->name);
        if (has_taint(node, DELETION_TAINT) || annotation_of(node, DRAIN_KEY) ||
            annotation_of(node, CORDON_KEY) ||
            (node && is_cordoned(node) && !machine->node->has_other_cordon) ||
            (has_taint(node, CANDIDATE_TAINT) && may_go(machine)))
            return SHORTFALL("no-leftovers", "%s is still tainted or cordoned", machine->name);
    }
    return (Shortfall){0};
}

static Shortfall find_misplaced_fault(Floor *floor) {
    FOR_EACH_GROUP (group)
        if (db_integer(program->db, HAS_OPEN_FAULT, BIND_TEXT(":name", group->name)) !=
            (group->has_bad_bounds || fleet_cluster_is_paused()))
            return SHORTFALL("fault-recorded", "the record is wrong on whether %s has a fault",
                             group->name);
    return (Shortfall){0};
}

static Shortfall find_late_wait(Floor *floor) {
    const Object *late = deadlines_find_late();
    return late ? SHORTFALL("deadline", "the wait for %s is late", late->name) : (Shortfall){0};
}

Shortfall calm_find_shortfall(void) {
    static Shortfall (*const FINDERS[])(Floor *) = {
        find_waiting_pod,         find_unneeded_node,   find_leftover, find_empty_own_group,
        find_unexplained_refusal, find_misplaced_fault, find_late_wait};
    Floor floor;
    floor_read(&floor, world.version, FLOOR_AS_IT_IS);
    Shortfall shortfall = {0};
    for (size_t i = 0; i < COUNT_OF(FINDERS) && !shortfall.rule; i++)
        shortfall = FINDERS[i](&floor);
    return shortfall;
}
