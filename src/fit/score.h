/* The scheduler's second question: of the nodes that may take a pod, which does it prefer?
 *
 * These are the scores of kube-scheduler's default profile, as far as the record holds their
 * inputs. It has no preferred affinity, no spread that is only a preference, no Services and no
 * images. */
#pragma once

#include "fit/layout.h"

typedef struct Scorer Scorer;

/* It lives in the layout's arena. */
Scorer *scorer_create(Layout *layout);

/* How many nodes that fit are enough for the scheduler to stop looking, in a cluster of this size.
 */
size_t scorer_nodes_to_find(size_t nodes);

/* Keeps those of the slots that have the highest score. The scheduler picks one at random. */
void scorer_keep_best(Scorer *scorer, const Shape *shape, Slots *slots);
