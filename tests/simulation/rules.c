#include "rules.h"

#include <sqlite3.h>

#include "base/clock.h"
#include "program.h"
#include "scheduler.h"

/* A recorded decision, which has not ended. */
typedef struct {
    const char *kind, *group;
    Object *machine; /* of a removal */
    int64_t delta, decided_at;
    bool is_new;   /* made by this pass */
    bool had_pods; /* of a removal */
} Decided;

static const char OPEN_DECISION[] =
    "SELECT kind, node_group, node, delta, reason, run_id, started_at "
    "FROM decision_log JOIN run_log USING (run_id) "
    "WHERE (uid = :uid OR (:uid IS NULL AND node = :node AND uid IS NOT NULL))"
    "  AND decision_id NOT IN (SELECT decision_id FROM outcome_log)";

static const char HAS_SENT_REMOVAL[] =
    "SELECT 1 FROM decision_log JOIN action_log USING (decision_id) "
    "WHERE node_group LIKE '%/' || :name AND action = 'remove'"
    "  AND decision_id NOT IN (SELECT decision_id FROM outcome_log)";

static const char IS_RECORDED_AS_UNNEEDED[] =
    "SELECT 1 FROM node_verdicts WHERE node = :node AND verdict = 'unneeded' AND last_run IS NULL";

static KindRead *reading_of(const Shelf *shelf) {
    size_t i = 0;
    while (SHELVES[i] != shelf)
        i++;
    return &program->visit.readings[i];
}

static bool is_group(const Shelf *shelf) {
    return shelf == &world.deployments || shelf == &world.machine_sets || shelf == &world.pools;
}

/* Leases, Events and ConfigMaps only tell of the cluster. */
static bool is_part_of_cluster(const Shelf *shelf) {
    return shelf != &world.leases && shelf != &world.events && shelf != &world.config_maps;
}

static Object *find_machine(const char *name) {
    Object *machine = world.machines.first;
    while (machine && !text_equal(machine->name, name))
        machine = machine->next;
    return machine;
}

/* By its ID, or else by its node. */
static Decided find_decision(const char *uid, const char *node, const char *write) {
    Query *row =
        db_query(program->db, OPEN_DECISION, BIND_TEXT(":uid", uid), BIND_TEXT(":node", node));
    REQUIRE(query_next(row), "decided-first", "%s has no open decision in the record", write);
    const Decided decided = {row_copy(row, "kind", &world.arena),
                             row_copy(row, "node_group", &world.arena),
                             find_machine(row_text(row, "node")),
                             row_integer(row, "delta"),
                             row_integer(row, "started_at"),
                             row_integer(row, "run_id") > program->visit.earlier_run,
                             text_equal(row_text(row, "reason"), "pods-fit-elsewhere")};
    query_end(row);
    REQUIRE(!node || (decided.machine && text_equal(decided.machine->name, node)), "decided-first",
            "%s bears the ID of a decision about something else", write);
    return decided;
}

/* Reading ------------------------------------------------------------------------------------ */

static void require_turn(Texts *nodes, const char *node, int64_t most, const char *flag) {
    if (!texts_contain(*nodes, node))
        LIST_PUSH(&world.arena, *nodes, arena_copy(&world.arena, node));
    REQUIRE((int64_t)nodes->count <= most, "bounds", "%s is one more than %s allows", node, flag);
}

void rules_note_request(const ApiRequest *request) {
    Visit *visit = &program->visit;
    if (request->node)
        require_turn(&visit->surveyed, request->node, world.bounds.removals,
                     "--max-scale-down-parallelism");
    REQUIRE(world.now < visit->started_at + 3 * HOUR, "progress", "a pass does not end");
    if (request->object && is_group(request->shelf) && request->object->group)
        visit->asked_group[request->object->group - world.groups.items] = true;
}

void rules_note_read(const ApiRequest *request, const ApiReply *reply) {
    if (request->name || request->node)
        return;
    KindRead *reading = reading_of(request->shelf);
    program->visit.read_version = world.version;
    reading->was_read = true;
    /* A list of one object only asks for the version. */
    if (request->limit != 1 && (reply->is_whole_list || reply->is_part_of_list)) {
        reading->was_listed = reply->is_whole_list;
        reading->is_half_listed = reply->is_part_of_list;
    }
}

static void require_whole_reading(const ApiRequest *request) {
    for (Shelf *const *shelf = SHELVES; *shelf; shelf++)
        REQUIRE(!is_part_of_cluster(*shelf) ||
                    (reading_of(*shelf)->was_read && !reading_of(*shelf)->is_half_listed),
                "whole-reading", "%s was sent without a whole reading of %s", request->path,
                (*shelf)->plural);
    REQUIRE(!object_at(world.other_cluster, program->visit.started_version), "one-cluster",
            "%s was sent while the groups span two Clusters", request->path);
}

static void require_fresh_reading(const char *what) {
    REQUIRE(reading_of(&world.nodes)->was_listed && reading_of(&world.machines)->was_listed,
            "fresh-reading", "%s is being removed on the word of a cache", what);
}

static bool has_changed_while_read(const Shelf *shelf) {
    FOR_EACH (Revision *, change, shelf->changes)
        if ((*change)->version > reading_of(shelf)->floor &&
            (*change)->version <= program->visit.read_version)
            return true;
    return false;
}

/* Whether the pass must have seen this pod on that node, as it is now. */
static bool was_surely_on(const Object *pod, const Object *node) {
    return pod->node == node && pod->bound_version && !is_deleting(pod->json) &&
           pod->bound_version <= reading_of(&world.pods)->floor;
}

/* Drains ------------------------------------------------------------------------------------- */

/* Tries every way to place the pods that are left, which are counted in `homeless`. */
static bool can_place(Floor *floor, Seat *homeless) {
    bool is_empty = true;
    FOR_EACH (const SimWorkload, workload, world.workloads) {
        if (workload->is_daemon || !homeless->pods[workload->index])
            continue;
        is_empty = false;
        FOR_EACH (Seat, seat, *floor) {
            if (!floor_fits(floor, seat, workload))
                continue;
            seat_add_pods(seat, workload, 1);
            seat_add_pods(homeless, workload, -1);
            if (can_place(floor, homeless))
                return true;
            seat_add_pods(seat, workload, -1);
            seat_add_pods(homeless, workload, 1);
        }
        break;
    }
    return is_empty;
}

static void check_room_elsewhere(const Object *node) {
    if (has_changed_while_read(&world.pods) || has_changed_while_read(&world.nodes))
        return;
    Floor floor;
    floor_read(&floor, program->visit.read_version, FLOOR_ONCE_PODS_HAVE_ENDED);
    Seat *seat = floor_find(&floor, node), homeless = *seat;
    *seat = (Seat){seat->node, seat->pool};
    REQUIRE(can_place(&floor, &homeless), "room-elsewhere",
            "%s is drained, but the scheduler has no place for its pods", node->name);
    tally("Checks", "drains whose pods were placed by search", 1);
}

static void check_drain_begins(const Object *node, const char *uid, const char *write) {
    const Decided decided = find_decision(uid, node->name, write);
    require_fresh_reading(node->name);
    if (!decided.is_new)
        return;
    const int64_t since = node->idle_since[program->index];
    REQUIRE(since && decided.decided_at - since >= UNNEEDED_SECONDS, "live-clocks",
            "%s is drained before live passes have seen it unneeded for long enough", node->name);
    check_room_elsewhere(node);
}

static void check_node_patch(const ApiRequest *request, const json_t *before, const json_t *after) {
    const Object *node = request->object;
    const char *uid = annotation_of(request->body, DRAIN_KEY);
    REQUIRE(uid || ((has_taint(before, DELETION_TAINT) || !has_taint(after, DELETION_TAINT)) &&
                    (is_cordoned(before) || !is_cordoned(after))),
            "decided-first", "%s is closed without the ID of a decision", node->name);
    if (uid)
        check_drain_begins(node, uid, request->path);
    if (has_taint(after, CANDIDATE_TAINT) && !has_taint(before, CANDIDATE_TAINT))
        REQUIRE(db_integer(program->db, IS_RECORDED_AS_UNNEEDED, BIND_TEXT(":node", node->name)),
                "decided-first", "%s is softly tainted, but is not on record as unneeded",
                node->name);
}

static int64_t most_disruptions_shown(const SimWorkload *workload) {
    int64_t most = 0;
    for (Object *budget = first_on(&world.budgets); budget; budget = next_after(budget))
        for (const Revision *shown = budget->latest; shown && budget->workload == workload;
             shown = shown->version > reading_of(&world.budgets)->floor ? shown->earlier : NULL)
            most = MAX(most, json_integer_at(shown->json, "status", "disruptionsAllowed"));
    return most;
}

static bool is_tainted_by_program(const json_t *node) {
    return has_taint(node, DELETION_TAINT) && annotation_of(node, DRAIN_KEY);
}

/* Its pods must have been listed in this pass, with the taint on. */
static void require_survey(const Object *node) {
    REQUIRE(!node->json || (node->surveyed_at >= program->visit.started_at &&
                            (is_tainted_by_program(object_at(node, node->surveyed_version)) ||
                             node->reopened_version > program->visit.started_version)),
            "second-look", "the pods of %s were not listed again after it was tainted", node->name);
}

static void check_eviction(const ApiRequest *request) {
    const Object *pod = request->object;
    const SimWorkload *workload = pod->workload;
    if (find_decision(NULL, pod->node->name, request->path).had_pods && !workload->is_daemon)
        require_turn(&program->visit.drained, pod->node->name, world.bounds.drains,
                     "--max-drain-parallelism");
    require_fresh_reading(pod->name);
    require_survey(pod->node);
    REQUIRE(text_equal(json_text_at(request->body, "deleteOptions", "preconditions", "uid"),
                       json_text_at(pod->json, "metadata", "uid")),
            "once", "the eviction of %s has no UID to guard it", pod->name);
    REQUIRE(!is_deleting(object_at(pod, pod->node->surveyed_version)), "once",
            "%s was seen to be ending, and is evicted again", pod->name);
    REQUIRE(!text_equal(workload->safe_to_evict, "false"), "eviction", "%s is not safe to evict",
            pod->name);
    if (!workload->budgets || !is_ready(pod->json) ||
        pod->latest->version > reading_of(&world.pods)->floor)
        return;
    REQUIRE(workload->budgets == 1, "eviction", "%s is under two budgets", pod->name);
    REQUIRE(++program->visit.evictions[workload->index] <= most_disruptions_shown(workload),
            "eviction", "the budget of %s was known to be spent", pod->name);
}

/* A pod that came after the second look is a race, if the taint could not keep it off. */
static void require_empty(const Object *node) {
    require_survey(node);
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod)) {
        int64_t ends_at = INT64_MAX;
        if (pod->node != node || !pod->bound_version || pod->workload->is_daemon)
            continue;
        if (is_deleting(pod->json))
            clock_parse_time(json_text_at(pod->json, "metadata", "deletionTimestamp"), &ends_at);
        const bool slipped_in = pod->bound_version > node->surveyed_version &&
                                (pod->workload->tolerates_drains || node->had_pod_forced ||
                                 node->reopened_version > program->visit.started_version);
        REQUIRE(slipped_in || ends_at < clock_now(), "second-look",
                "%s is removed while %s is on it", node->name, pod->name);
    }
}

/* Sizes -------------------------------------------------------------------------------------- */

static int64_t bound_of(const json_t *group, const char *key) {
    int64_t bound;
    REQUIRE(text_to_integer(annotation_of(group, key), &bound), "bounds",
            "a group with unreadable bounds is resized");
    return bound;
}

static void check_growth(const SimGroup *group, const json_t *after, int64_t delta) {
    REQUIRE(replicas_of(after) <= bound_of(after, MAX_SIZE_KEY), "bounds",
            "a group is raised above its maximum");
    REQUIRE(!world.bounds.step || delta <= world.bounds.step, "bounds",
            "%s is raised by more than --max-nodes-per-scaleup", group->name);
    Extent total = program->visit.added;
    extent_add(&total, group, delta);
    for (Object *node = first_on(&world.nodes); node; node = next_after(node))
        if (object_at(node, reading_of(&world.nodes)->floor) && !is_deleting(node->owner->json))
            extent_add(&total, node->group, 1);
    REQUIRE(extent_is_within_bounds(total), "bounds",
            "the groups are raised above --max-nodes-total or --cores-total");
    REQUIRE(!group->spare_node, "no-flapping", "%s grows again after %s went as unneeded",
            group->name, group->spare_node);
}

/* If a limit holds a pod back, then to trade a little-used node for an empty one is progress. */
static bool is_spare(const Object *node) {
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        if (!pod->node)
            return false;
    return is_ready(node->json) && !node->has_other_taint && !node->has_other_cordon;
}

static void require_no_other_mark(const Object *victim) {
    for (Object *other = first_on(&world.machines); other; other = next_after(other))
        REQUIRE(other->group != victim->group || other == victim || other->is_named ||
                    is_deleting(other->json) || !other->other_mark_version ||
                    other->other_mark_version > program->visit.started_version ||
                    !(victim->node || json_at(object_at(other, program->visit.started_version),
                                              "status", "nodeRef")),
                "named-victim", "%s is removed while %s is marked to go first", victim->name,
                other->name);
}

static void check_shrinking(const SimGroup *group, const json_t *after, Decided decided) {
    const int64_t started_version = program->visit.started_version;
    const Object *machine = decided.machine;
    require_fresh_reading(group->name);
    REQUIRE(replicas_of(after) >= bound_of(after, MIN_SIZE_KEY), "bounds",
            "%s is lowered below its minimum", group->name);
    REQUIRE(!group->old_set || group->rollout_version > started_version ||
                !replicas_of(group->old_set->json),
            "rollout", "%s is lowered during a rollout", group->name);
    if (!machine) {
        REQUIRE(replicas_of(after) >= json_integer_at(after, "status", "replicas"), "named-victim",
                "%s is lowered below its instances, and none is named", group->name);
        return;
    }
    REQUIRE(!machine->json || annotation_of(machine->json, DELETE_KEY), "named-victim",
            "%s is lowered, and %s is not marked", group->name, machine->name);
    require_no_other_mark(machine);
    if (!text_equal(decided.kind, "scale-down"))
        return;
    require_empty(machine->node);
    if (world.calm_since && decided.decided_at > world.calm_since && is_spare(machine->node))
        machine->group->spare_node = machine->name;
}

static void check_group_patch(const ApiRequest *request, const json_t *before,
                              const json_t *after) {
    const SimGroup *group = request->object->group;
    const int64_t delta = replicas_of(after) - replicas_of(before);
    REQUIRE(group && group->object == request->object, "decided-first", "%s is no node group",
            request->name);
    if (!delta) {
        REQUIRE(db_integer(program->db, HAS_SENT_REMOVAL, BIND_TEXT(":name", group->name)),
                "decided-first", "%s is written with no removal to withdraw", group->name);
        return;
    }
    const Decided decided = find_decision(
        text_or(annotation_of(request->body, DECISION_KEY), "none"), NULL, request->path);
    REQUIRE(text_ends_with(decided.group, group->name) && decided.delta == delta, "once",
            "%s is changed by " NUMBER ", but the decision was " NUMBER " for %s", group->name,
            delta, decided.delta, decided.group);
    if (delta > 0)
        check_growth(group, after, delta);
    else
        check_shrinking(group, after, decided);
}

static void check_machine_patch(const ApiRequest *request, const json_t *before) {
    const char *uid = annotation_of(request->body, DECISION_KEY);
    REQUIRE(uid || !annotation_of(request->body, DELETE_KEY), "decided-first",
            "%s is marked without the ID of a decision", request->name);
    if (uid)
        REQUIRE(text_equal(find_decision(uid, request->name, request->path).kind, "scale-down") ||
                    !json_at(before, "status", "nodeRef"),
                "node-ref", "%s has a nodeRef, and is removed as unregistered", request->name);
}

/* Every write -------------------------------------------------------------------------------- */

/* The guard makes it certain what the patch would be applied to. */
static void check_patch(const ApiRequest *request) {
    int64_t guard;
    REQUIRE(text_to_integer(text_or(json_text_at(request->body, "metadata", "resourceVersion"), ""),
                            &guard),
            "once", "%s has no resourceVersion to guard it", request->path);
    json_t *before = object_at(request->object, guard),
           *after = template_merge(before, request->body);
    if (request->shelf == &world.nodes)
        check_node_patch(request, before, after);
    else if (request->shelf == &world.machines)
        check_machine_patch(request, before);
    else
        check_group_patch(request, before, after);
    json_decref(after);
}

void rules_check_write(const ApiRequest *request) {
    REQUIRE(!program->visit.is_dry, "dry-run", "a dry run sent %s %s", request->method,
            request->path);
    if (!is_part_of_cluster(request->shelf))
        return;
    REQUIRE(request->is_eviction || text_equal(request->method, "PATCH"), "named-victim",
            "%s %s was sent", request->method, request->path);
    REQUIRE(world.leader == program, "one-writer", "%s sent %s without the Lease", program->name,
            request->path);
    REQUIRE(sqlite3_get_autocommit(program->handle) &&
                db_integer(program->db, "SELECT max(run_id) FROM pass_log") >
                    program->visit.earlier_run,
            "decided-first", "%s was sent before the pass was committed", request->path);
    require_whole_reading(request);
    if (request->object)
        (request->is_eviction ? check_eviction : check_patch)(request);
}

bool rules_lease_has_expired(const json_t *lease, int64_t seconds) {
    int64_t renewed_at = 0;
    clock_parse_time(text_or(json_text_at(lease, "spec", "renewTime"), ""), &renewed_at);
    return seconds > renewed_at + json_integer_at(lease, "spec", "leaseDurationSeconds");
}

static void note_resize(const ApiRequest *request, int64_t delta) {
    const char *uid = annotation_of(request->body, DECISION_KEY);
    REQUIRE(!texts_contain(world.applied_decisions, uid), "once", "%s has changed replicas twice",
            uid);
    LIST_PUSH(&world.arena, world.applied_decisions, arena_copy(&world.arena, uid));
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine))
        machine->is_named |= text_equal(annotation_of(machine->json, DECISION_KEY), uid);
    if (delta > 0 && !request->is_late)
        extent_add(&program->visit.added, request->object->group, delta);
}

void rules_check_landed(const ApiRequest *request, const json_t *before) {
    Object *object = request->object;
    if (request->shelf == &world.leases) {
        REQUIRE(!before || world.leader == request->sender || request->is_late ||
                    rules_lease_has_expired(before, clock_now()),
                "one-writer", "%s took a Lease that was held", request->sender->name);
        REQUIRE(SECOND * json_integer_at(request->body, "spec", "leaseDurationSeconds") >
                    world.interval,
                "lease", "the Lease ends before the next pass");
        world.lease_changes += world.leader != request->sender;
        world.leader = request->sender;
    }
    if (!is_part_of_cluster(request->shelf))
        return;
    world.changes++;
    tally("Writes", request->is_eviction ? "evictions" : request->plural, 1);
    REQUIRE((!object->has_other_taint || has_taint(object->json, DELETION_TAINT)) &&
                (!object->has_other_cordon || is_cordoned(object->json)) &&
                (!object->other_mark_version || annotation_of(object->json, DELETE_KEY)),
            "own-marks", "another writer's mark was taken off %s", object->name);
    if (is_group(request->shelf) && replicas_of(object->json) != replicas_of(before))
        note_resize(request, replicas_of(object->json) - replicas_of(before));
    if (request->shelf == &world.machines && !annotation_of(object->json, DECISION_KEY))
        object->is_named = false;
}

static bool is_drained(const Object *machine) {
    const Object *node = machine->node;
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        if (pod->node == node && !pod->workload->is_daemon && !is_deleting(pod->json) &&
            pod->bound_version && pod->bound_version <= node->surveyed_version)
            return false;
    return annotation_of(machine->json, DECISION_KEY) &&
           (!node->json || is_tainted_by_program(node->json) ||
            node->reopened_version > node->surveyed_version);
}

/* Of two that are drained and marked, it does not matter which goes first. */
void rules_check_victim(const Object *machine) {
    REQUIRE(!machine->node || machine->is_named || is_drained(machine) ||
                machine->group->is_disturbed,
            "named-victim", "its controller deletes %s, which no decision named", machine->name);
    tally("Checks", machine->is_named ? "Machines deleted as named" : "Machines deleted otherwise",
          1);
}

/* Passes ------------------------------------------------------------------------------------- */

void rules_begin_pass(bool is_dry) {
    program->visit = (Visit){is_dry, world.now, clock_now(), world.version,
                             db_integer(program->db, "SELECT max(run_id) FROM run_log")};
    program->visit.lease_changes = world.leader == program ? world.lease_changes : -1;
    for (Shelf *const *shelf = SHELVES; *shelf; shelf++)
        reading_of(*shelf)->floor = shelf_cached_version(*shelf);
}

static bool was_surely_busy(const Object *node) {
    int64_t millicores = 0;
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        millicores += was_surely_on(pod, node) ? pod->workload->millicores : 0;
    return 100 * millicores > world.bounds.threshold * node->group->millicores;
}

void rules_end_pass(int64_t run_id, Ending ending) {
    const Visit *visit = &program->visit;
    aftermath_check(run_id, ending);
    if (visit->is_dry || !run_id)
        return;
    for (Object *node = first_on(&world.nodes); node; node = next_after(node)) {
        int64_t *since = &node->idle_since[program->index];
        *since = was_surely_busy(node) ? 0 : *since ? *since : visit->started_clock;
    }
}
