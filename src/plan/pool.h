/* Whether a group may grow or shrink by one more node in this pass, and the doing of it. */
#pragma once

#include "plan/state.h"

/* `refusal` may be NULL in all five. */
bool pool_is_contested(const Pool *pool, Refusal *refusal); /* backed off from another writer */
bool pool_may_grow(const Planner *planner, const Pool *pool, Refusal *refusal);

/* Whether lowering its target would remove the instance that Plimsoll picks, and no other.
 * `running` is that instance, or NULL for one that never became a node. */
bool pool_may_shrink(const Pool *pool, const Instance *running, Refusal *refusal);
bool pool_heeds_marks(const Pool *pool, Refusal *refusal);
bool pool_is_above_minimum(const Pool *pool, Refusal *refusal);

/* Counts nodes as ordered, or takes them back if `nodes` is negative. */
void pool_order(Planner *planner, Pool *pool, int64_t nodes);

/* Makes an ordered node one of the pool's coming nodes. */
void pool_keep_node(Planner *planner, Pool *pool, Slot *slot);

/* A decision's detail, with what so many more or fewer nodes cost, if the group has a price. */
const char *pool_add_cost(const Planner *planner, const Pool *pool, const char *detail,
                          int64_t nodes);

/* Decides to remove an instance, and returns the step for the caller to add pods to. */
RemovalStep *pool_remove(Planner *planner, const Instance *instance, const char *kind,
                         const char *reason, const char *detail);
