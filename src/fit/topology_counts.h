/* Counts of pods in each topology domain, such as a zone or a host, for affinity and spread.
 * A count is made when a rule first asks for it. From then on the layout keeps it up to date, so
 * placing a pod costs the counts that it is in, and checking one costs its terms. */
#pragma once

#include "fit/layout.h"

typedef struct TermCount TermCount;

TopologyCounts *topology_counts_create(Layout *layout);

/* The layout calls these for each change. `sign` is +1 or -1, for a slot with all its pods. */
void topology_count_move(TopologyCounts *topology, Move move);
void topology_count_slot(TopologyCounts *topology, Slot *slot, int sign);

/* The pods that a term of `asker` counts. */
TermCount *topology_counts_of_matches(TopologyCounts *topology, const TopologyTerm *term,
                                      const Shape *asker);

/* The pods whose anti-affinity keeps `shape` away, a counter for each such term. */
typedef LIST(TermCount *) TermCounts;
TermCounts topology_counts_of_avoiders(TopologyCounts *topology, const Shape *shape);

enum {
    NO_DOMAIN = -1
};

/* The pods in the slot's domain, or NO_DOMAIN if its node lacks the term's label. */
int64_t term_count_at(TermCount *counter, const Slot *slot);
int64_t term_count_total(const TermCount *counter);

/* For a spread: the pods in the emptiest domain, or 0 if there are fewer than minDomains. */
int64_t term_count_least(TermCount *counter);

/* The cause, after a fact that names the slot's domain. */
Cause term_count_explain(Arena *arena, const TermCount *counter, const Slot *slot, Cause cause);
