/* What a pass has read, and what it must have read before it writes. */
#include "checks.h"

KindRead *reads_of(const Shelf *shelf) {
    size_t i = 0;
    while (SHELVES[i] != shelf)
        i++;
    return &program->visit.readings[i];
}

void rules_note_read(const ApiRequest *request, const ApiReply *reply) {
    if (request->name || request->node)
        return;
    KindRead *reading = reads_of(request->shelf);
    program->visit.read_version = world.version;
    reading->was_read = true;
    /* A list of one object only asks for the version. */
    if (request->limit != 1 && (reply->is_whole_list || reply->is_part_of_list)) {
        reading->was_listed = reply->is_whole_list;
        reading->is_half_listed = reply->is_part_of_list;
    }
}

/* Without nodes, a pass cannot tell that the paused Cluster is the one that it serves. */
static bool is_paused_and_nodeless(void) {
    for (Object *node = first_on(&world.nodes); node; node = next_after(node))
        if (object_at(node, reads_of(&world.nodes)->floor))
            return false;
    return world.cluster_is_paused_until != 0;
}

void reads_require_complete(const ApiRequest *request) {
    for (Shelf *const *shelf = SHELVES; *shelf; shelf++)
        REQUIRE(!shelf_is_part_of_cluster(*shelf) ||
                    (reads_of(*shelf)->was_read && !reads_of(*shelf)->is_half_listed),
                "whole-reading", "%s was sent without a complete read of %s", request->path,
                (*shelf)->plural);
    REQUIRE(!object_at(world.other_cluster, program->visit.started_version) ||
                is_paused_and_nodeless(),
            "one-cluster", "%s was sent while the groups span two Clusters", request->path);
}

void reads_require_consistent(const char *what) {
    REQUIRE(reads_of(&world.nodes)->was_listed && reads_of(&world.machines)->was_listed,
            "fresh-reading", "%s is being removed without consistent lists of Nodes and Machines",
            what);
}

bool reads_may_have_missed_change(const Shelf *shelf) {
    FOR_EACH (Revision *, change, shelf->changes)
        if ((*change)->version > reads_of(shelf)->floor &&
            (*change)->version <= program->visit.read_version)
            return true;
    return false;
}

/* Whether the pass must have seen this pod on that node, as it is now. */
bool reads_surely_saw_on(const Object *pod, const Object *node) {
    return pod->node == node && pod->bound_version && !is_deleting(pod->json) &&
           pod->bound_version <= reads_of(&world.pods)->floor;
}
