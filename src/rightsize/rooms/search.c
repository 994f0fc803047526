/* Finds how large a pod may be, and still be scheduled. */
#include <inttypes.h>
#include <math.h>

#include "rightsize/rooms/places.h"

static void adopt(const Symbols *known, const Symbol **symbol) {
    const Symbol *same = *symbol ? symbols_find(known, (*symbol)->text) : NULL;
    *symbol = same ? same : *symbol;
}

static void adopt_requirements(const Symbols *known, Requirements requirements) {
    FOR_EACH (Requirement, requirement, requirements) {
        adopt(known, &requirement->key);
        FOR_EACH (const Symbol *, value, requirement->values)
            adopt(known, value);
    }
}

/* Symbols are compared by address. A pod's own are swapped for the nodes' where those have the same
 * text, so that the nodes' table does not grow with every review. */
static Needs needs_of_pod(const Rooms *rooms, Arena *arena, const SizedPod *pod) {
    const Symbols *known = &rooms->symbols;
    Symbols own = {arena};
    const Needs needs = place_needs(&own, pod->placement);
    symbols_free(&own);
    adopt_requirements(known, needs.node_selector);
    FOR_EACH (const NodeTerm, term, needs.node_affinity) {
        adopt_requirements(known, term->labels);
        adopt_requirements(known, term->fields);
    }
    FOR_EACH (Toleration, toleration, needs.tolerations) {
        adopt(known, &toleration->key);
        adopt(known, &toleration->value);
    }
    FOR_EACH (Request, request, needs.requests)
        adopt(known, &request->resource);
    return needs;
}

typedef struct {
    Needs needs;
    LIST(const NodeTerms *) volumes;
    int64_t wanted[RESOURCES], declared[RESOURCES];
    LIST(const Place *) suitable; /* so far */
} Search;

static Search start_search(const Rooms *rooms, Arena *arena, const SizedPod *pod) {
    Search search = {needs_of_pod(rooms, arena, pod)};
    size_t i;
    const json_t *claim;
    json_array_foreach (json_at(pod->placement, "claims"), i, claim) {
        const NodeTerms *terms =
            table_find(&rooms->claims, pod->identity.namespace, json_text_at(claim, "name"));
        if (terms)
            LIST_PUSH(arena, search.volumes, terms);
    }
    FOR_EACH_RESOURCE (resource) {
        search.wanted[resource] =
            pod_footprint(pod, resource, pod_sized_peak(pod, resource, REQUEST));
        search.declared[resource] =
            pod_footprint(pod, resource, pod_declared_peak(pod, resource, REQUEST));
    }
    return search;
}

static bool reaches_volumes(const Place *place, const Search *search) {
    FOR_EACH (const NodeTerms *, terms, search->volumes)
        if (node_terms_match(**terms, &place->node) == MATCH_NO)
            return false;
    return true;
}

/* A pod of a DaemonSet names its node in this way. */
static bool names_its_node(const Needs *needs) {
    FOR_EACH (const NodeTerm, term, needs->node_affinity)
        if (term->fields.count)
            return true;
    return false;
}

static Room room_of(const Place *place) {
    Room room = {place->description};
    FOR_EACH_RESOURCE (resource) {
        const int64_t taken = MAX(place->for_daemons[resource], place->for_pods[resource]);
        room.amounts[resource] = MAX(place->allocatable[resource] - taken, 0);
    }
    return room;
}

/* The share of the pod's needs that a room meets, in the resource that it is shortest of. It is
 * less than 0 if the room would not hold the pod even with no raise. */
static double adequacy(const Search *search, const Room *room) {
    double share = 1;
    bool holds_declared = true;
    FOR_EACH_RESOURCE (resource) {
        const int64_t wanted = search->wanted[resource], amount = room->amounts[resource];
        if (wanted > amount)
            share = MIN(share, (double)amount / (double)wanted);
        holds_declared &= MIN(wanted, search->declared[resource]) <= amount;
    }
    return holds_declared ? share : share - 2;
}

/* How many pods of this size a place takes, up to `most`. */
static int64_t capacity_of(const Place *place, const int64_t *size, int64_t most) {
    const Room room = room_of(place);
    int64_t pods = most;
    FOR_EACH_RESOURCE (resource)
        if (size[resource] > 0)
            pods = MIN(pods, room.amounts[resource] / size[resource]);
    return MIN(pods * place->copies, most);
}

static bool holds_replicas(const Search *search, const int64_t *size, int64_t replicas) {
    for (size_t i = 0; i < search->suitable.count && replicas > 0; i++)
        replicas -= capacity_of(search->suitable.items[i], size, replicas);
    return replicas <= 0;
}

/* Cuts the room down, by bisection, until all the replicas fit. Memory has the first pick, since a
 * lack of it kills. */
static void share_room(const Search *search, Arena *arena, int64_t replicas, Room *room) {
    static const Resource ORDER[RESOURCES] = {MEMORY, CPU};
    int64_t size[RESOURCES];
    FOR_EACH_RESOURCE (resource)
        size[resource] = MIN(search->wanted[resource], search->declared[resource]);
    for (size_t i = 0; i < RESOURCES; i++) {
        const Resource resource = ORDER[i];
        const int64_t most = MIN(search->wanted[resource], room->amounts[resource]);
        int64_t fits = size[resource], too_much = most + 1;
        for (size[resource] = most; fits + 1 < too_much; size[resource] = (fits + too_much) / 2)
            *(holds_replicas(search, size, replicas) ? &fits : &too_much) = size[resource];
        size[resource] = fits;
        if (fits < most) {
            room->amounts[resource] = fits;
            room->place = arena_format(
                arena, "each of %" PRId64 " pods on the nodes that they may use", replicas);
        }
    }
}

Room rooms_find(const Rooms *rooms, Arena *arena, const SizedPod *pod, int64_t replicas) {
    Search search = start_search(rooms, arena, pod);
    const char *node_name = json_text_at(pod->spec, "nodeName");
    const bool is_tied = node_name || names_its_node(&search.needs);
    /* No new node can help such a pod, so it needs room beside the pods that are there. */
    if (is_tied && !rooms->knows_pods)
        return (Room){0};
    if (node_name) {
        const Place *place = table_find(&rooms->nodes, node_name);
        return place ? room_of(place) : (Room){0};
    }
    if (is_tied || search.volumes.count) /* Its siblings have other nodes, or other volumes. */
        replicas = 1;

    Room best = {0};
    double best_share = -INFINITY;
    int64_t unplaced = replicas;
    for (size_t i = 0; i < rooms->places.count && unplaced > 0; i++) {
        const Place *place = rooms->places.items[i];
        if (!place_suits(place, &search.needs) || !reaches_volumes(place, &search))
            continue;
        LIST_PUSH(arena, search.suitable, place);
        unplaced -= capacity_of(place, search.wanted, unplaced);
        const Room room = room_of(place);
        const double share = adequacy(&search, &room);
        if (share > best_share) {
            best = room;
            best_share = share;
        }
    }
    if (best.place && unplaced > 0 && replicas > 1)
        share_room(&search, arena, replicas, &best);
    return best;
}
