/* The rules for groups on demand. */
#include "checks.h"

void own_groups_check_creation(const ApiRequest *request) {
    const char *name = json_text_at(request->body, "metadata", "name"),
               *uid = text_or(annotation_of(request->body, DECISION_KEY), "none");
    const OpenDecision decision = decisions_find_open(uid, NULL, request->path);
    const SimGroup *offered = fleet_find_offer(request->body);
    REQUIRE(text_equal(decision.kind, "create-group") && text_ends_with(decision.group, name),
            "decided-first", "%s is created with the ID of another decision", name);
    REQUIRE(offered && request->collection == offered->original->object->collection, "own-groups",
            "%s is not in the catalogue", name);
    REQUIRE(!replicas_of(request->body) && !json_true_at(request->body, "spec", "paused"),
            "own-groups", "%s is created with replicas, or paused", name);
    pauses_require_none(offered, GROWS, name, request->path);

    int64_t own = 1;
    FOR_EACH_GROUP (group)
        own += group->original && group != offered &&
               object_at(group->object, program->pass.started_version);
    REQUIRE(own <= world.bounds.own_groups, "bounds",
            "%s is one more than --max-autoprovisioned-node-group-count allows", name);
}

void own_groups_check_deletion(const ApiRequest *request) {
    static const char IS_DECIDED[] =
        "SELECT 1 FROM decision_log WHERE kind = 'delete-group' AND node_group LIKE '%/' || :name"
        "   AND decision_id NOT IN (SELECT decision_id FROM outcome_log)";
    const SimGroup *group = request->object->group;
    REQUIRE(group && group->original && group->object == request->object, "own-groups",
            "%s is deleted, and Plimsoll did not create it", request->name);
    REQUIRE(db_integer(program->db, IS_DECIDED, BIND_TEXT(":name", group->name)), "decided-first",
            "%s is deleted with no open decision", group->name);
    reads_require_consistent(group->name);
    pauses_require_none(group, SHRINKS, group->name, request->path);

    int64_t guard;
    REQUIRE(
        text_to_integer(
            text_or(json_text_at(request->body, "preconditions", "resourceVersion"), ""), &guard),
        "once", "%s has no resourceVersion to guard it", request->path);
    REQUIRE(!replicas_of(object_at(group->object, guard)), "own-groups",
            "%s is deleted while it has a target", group->name);
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine))
        REQUIRE(machine->group != group || !object_at(machine, program->pass.started_version),
                "own-groups", "%s is deleted with %s in it", group->name, machine->name);
}
