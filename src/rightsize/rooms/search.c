/* Finds how large a pod may be, and still be scheduled. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "rightsize/rooms/domains.h"

enum {
    MOST_STAND_INS = 100 /* that are tried for a place, so that the search is not quadratic */
};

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
    LIST(const Reach *) volumes;
    bool has_tied_volume;
    Topologies topologies;
    int64_t wanted[RESOURCES], declared[RESOURCES];
    LIST(const Place *) suitable; /* so far */
} Search;

static Search start_search(const Rooms *rooms, Arena *arena, const SizedPod *pod) {
    Search search = {needs_of_pod(rooms, arena, pod)};
    size_t i;
    const json_t *claim;
    json_array_foreach (json_at(pod->placement, "claims"), i, claim) {
        const Reach *reach = table_find(&rooms->claims, pod->identity.namespace,
                                        text_or(json_text_at(claim, "name"), ""));
        if (!reach)
            continue;
        LIST_PUSH(arena, search.volumes, reach);
        search.has_tied_volume |= reach->is_volume && (reach->terms.count || reach->zones.count);
    }
    search.topologies = topologies_of_pod(rooms, arena, pod->placement,
                                          search.volumes.count <
                                              json_array_size(json_at(pod->placement, "claims")));
    FOR_EACH_RESOURCE (resource) {
        search.wanted[resource] =
            pod_footprint(pod, resource, pod_sized_peak(pod, resource, REQUEST));
        search.declared[resource] =
            pod_footprint(pod, resource, pod_declared_peak(pod, resource, REQUEST));
    }
    return search;
}

static bool may_use(const Rooms *rooms, const Search *search, const Place *place) {
    FOR_EACH (const Reach *, reach, search->volumes)
        if (!place_is_within(rooms, place, *reach))
            return false;
    return place_suits(place, &search->needs) && place_has_topologies(place, search->topologies);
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

/* Its pods are left out, since one of them may be the pod that this one replaces. */
static bool could_hold_declared(const Search *search, const Place *place) {
    FOR_EACH_RESOURCE (resource)
        if (MIN(search->wanted[resource], search->declared[resource]) >
            place->allocatable[resource] - place->for_daemons[resource])
            return false;
    return true;
}

static bool is_as_large(const Search *search, const Room *room, const Room *other) {
    FOR_EACH_RESOURCE (resource)
        if (room->amounts[resource] < MIN(other->amounts[resource], search->wanted[resource]))
            return false;
    return true;
}

/* The most room in the domains of a place, or any that is enough. A stand-in may have to take all
 * the replicas. */
static Room room_in_domains(const Search *search, const Place *place, int64_t replicas,
                            const Room *enough) {
    Room best = room_of(place);
    const size_t count = MIN(search->suitable.count, (size_t)MOST_STAND_INS);
    for (size_t i = 0; i < count && !is_as_large(search, &best, enough); i++) {
        const Place *other = search->suitable.items[i];
        Room room = room_of(other);
        FOR_EACH_RESOURCE (resource)
            room.amounts[resource] /= (replicas + other->copies - 1) / other->copies;
        if (adequacy(search, &room) > adequacy(search, &best) &&
            place_stands_in(other, place, search->topologies, replicas))
            best = room;
    }
    return best;
}

/* Whichever domain the pod is sent to, a raise must not be what keeps it out. */
static void fit_every_domain(const Search *search, int64_t replicas, Room *room) {
    FOR_EACH (const Place *, place, search->suitable) {
        if (!could_hold_declared(search, *place))
            continue;
        const Room there = room_in_domains(search, *place, replicas, room);
        if (is_as_large(search, &there, room))
            continue;
        room->place = there.place;
        FOR_EACH_RESOURCE (resource)
            room->amounts[resource] = MIN(room->amounts[resource], there.amounts[resource]);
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
    if (is_tied || search.has_tied_volume) /* Its siblings have other nodes, or other volumes. */
        replicas = 1;

    Room best = {0};
    double best_share = -INFINITY;
    int64_t unplaced = replicas;
    for (size_t i = 0; i < rooms->places.count && (unplaced > 0 || search.topologies.count); i++) {
        const Place *place = rooms->places.items[i];
        if (!may_use(rooms, &search, place))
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
    if (search.topologies.count)
        fit_every_domain(&search, replicas, &best);
    return best;
}
