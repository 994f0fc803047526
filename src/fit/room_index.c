/* A binary tree over the slots, in which each branch holds the most room that any slot below has.
 */
#include "fit/room_index.h"

/* One node may have only CPU left and the next only memory, so that a branch seems to have both.
 * `scarcer`, which is the lesser of the two in a common unit, gives that away. */
typedef struct {
    double cpu, memory, scarcer;
} Room;

static const Room NO_ROOM = {-1, -1, -1};

struct RoomIndex {
    Arena *arena;
    Slots slots;
    double bytes_per_millicore; /* as on the first node */
    size_t leaves;              /* a power of two */
    Room *tree;                 /* the children of i are 2i and 2i + 1, and the leaves come last */
};

RoomIndex *room_index_create(Arena *arena) {
    RoomIndex *index = ARENA_NEW(arena, RoomIndex);
    index->arena = arena;
    return index;
}

static Room room_of(const RoomIndex *index, int64_t cpu, int64_t memory) {
    return (Room){(double)cpu, (double)memory,
                  MIN((double)cpu * index->bytes_per_millicore, (double)memory)};
}

static Room room_in(const RoomIndex *index, const Slot *slot) {
    return slot_room(slot, RESOURCE_PODS)
               ? room_of(index, slot_room(slot, RESOURCE_CPU), slot_room(slot, RESOURCE_MEMORY))
               : NO_ROOM;
}

static void update_branch(RoomIndex *index, size_t branch) {
    const Room *a = &index->tree[2 * branch], *b = a + 1;
    index->tree[branch] =
        (Room){MAX(a->cpu, b->cpu), MAX(a->memory, b->memory), MAX(a->scarcer, b->scarcer)};
}

void room_index_update(const Slot *slot) {
    RoomIndex *index = slot->room_index;
    size_t place = index->leaves + slot->room_position;
    index->tree[place] = room_in(index, slot);
    while (place /= 2)
        update_branch(index, place);
}

static void double_leaves(RoomIndex *index) {
    index->leaves = MAX(1, 2 * index->leaves);
    index->tree = ARENA_ARRAY(index->arena, Room, 2 * index->leaves);
    for (size_t i = 0; i < index->leaves; i++)
        index->tree[index->leaves + i] =
            i < index->slots.count ? room_in(index, index->slots.items[i]) : NO_ROOM;
    for (size_t branch = index->leaves; --branch;)
        update_branch(index, branch);
}

void room_index_add(RoomIndex *index, Slot *slot) {
    const int64_t *allocatable = slot->node->allocatable;
    if (!index->slots.count)
        index->bytes_per_millicore =
            (double)allocatable[RESOURCE_MEMORY] / (double)MAX(1, allocatable[RESOURCE_CPU]);
    if (index->slots.count == index->leaves)
        double_leaves(index);
    slot->room_index = index;
    slot->room_position = index->slots.count;
    LIST_PUSH(index->arena, index->slots, slot);
    room_index_update(slot);
}

void room_index_close(RoomIndex *index) {
    FOR_EACH (Slot *, slot, index->slots)
        if ((*slot)->room_index == index)
            (*slot)->room_index = NULL;
}

size_t room_index_next(const RoomIndex *index, size_t from, const Needs *needs) {
    if (from >= index->slots.count)
        return index->slots.count;
    const Room wanted = room_of(index, needs->cpu_millicores, needs->memory_bytes);
    for (size_t place = index->leaves + from;;) {
        const Room *room = &index->tree[place];
        if (room->cpu >= wanted.cpu && room->memory >= wanted.memory &&
            room->scarcer >= wanted.scarcer) {
            if (place >= index->leaves)
                return MIN(place - index->leaves, index->slots.count);
            place *= 2;
            continue;
        }
        /* On to the branch that begins just after this one. */
        while (place % 2)
            place /= 2;
        if (!place++)
            return index->slots.count;
    }
}
