/* A list of slots in which the next one with room for a pod is found without trying those between.
 *
 * It looks only at CPU, memory and the number of pods, and may name a slot that the rules then
 * refuse. It never passes over one that they would accept. The layout keeps it up to date. */
#pragma once

#include "fit/layout.h"

RoomIndex *room_index_create(Arena *arena);

/* Appends a slot, which leaves any other index. */
void room_index_add(RoomIndex *index, Slot *slot);

/* Call before its arena is freed, if its slots live on. */
void room_index_close(RoomIndex *index);

/* The first position, from `from` on, that may have room. If there is none, the number of slots. */
size_t room_index_next(const RoomIndex *index, size_t from, const Needs *needs);

/* After a change to the pods or the node of a slot that is in an index. */
void room_index_update(const Slot *slot);
