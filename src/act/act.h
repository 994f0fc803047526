/* Carries out a plan that has been recorded, and records what came of each part. */
#pragma once

#include <stdatomic.h>

#include "model/plan.h"
#include "model/policy.h"
#include "provider/provider.h"
#include "store/runs.h"

typedef struct {
    Db *db;
    const Run *run;
    const Policy *policy;
    Provider *provider;
    KubeClient *client;
    Arena *arena;
    Cluster *cluster; /* its groups follow each write, so that the next is guarded by the last */
    const bool *lease_is_lost; /* from then on the client withholds every write */
    bool is_in_loop;           /* which must stay awake, so every wait is left to the next pass */
    const atomic_bool *signal; /* that asks the loop to stop; may be NULL */
    const Staging *staging;    /* of this pass, so that a pod is read again as it was read then */

    const char *failure; /* the first write that failed; later ones are logged */
    bool is_stopped;     /* the record cannot be written, so nothing more is done */
} Actor;

/* Gives an outcome to each decision that an earlier pass left in doubt, from what this pass has
 * just observed, and notes which removed instances have gone. Nothing is sent. */
void act_settle(Db *db, const Run *run);

/* Creates, resizes and deletes groups. Returns whether an increase failed, so that another group
 * may help.
 */
bool act_on_sizes(Actor *actor, const Plan *plan);

/* Brings the order's group into line with what came of it. */
void act_follow_order(Arena *arena, Cluster *cluster, const Order *order, Outcome outcome);

/* Unmarks the instances that are to stay, and then takes each removal as far as it can go without
 * a long wait. */
void act_on_removals(Actor *actor, const Plan *plan);

/* Sets and clears soft taints, and clears what unfinished drains left on nodes. */
void act_on_marks(Actor *actor, const Plan *plan);
