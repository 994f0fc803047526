/* Counts of pods in each topology domain, such as a zone or a host, for affinity and spread.
 * A count is made when a rule first asks for it. From then on the layout keeps it up to date, so
 * placing a pod costs the counts that it is in, and checking one costs its terms. */
#pragma once

#include "fit/layout.h"

typedef struct Tally Tally;

Census *census_create(Layout *layout);

/* The layout calls these for each change. `sign` is +1 or -1, for a slot with all its pods. */
void census_count_move(Census *census, Move move);
void census_count_slot(Census *census, Slot *slot, int sign);

/* The pods that a term of `asker` counts. */
Tally *census_of_matches(Census *census, const TopologyTerm *term, const Shape *asker);

/* The pods whose anti-affinity keeps `shape` away, a tally for each such term. */
typedef LIST(Tally *) Tallies;
Tallies census_of_avoiders(Census *census, const Shape *shape);

enum {
    NO_DOMAIN = -1
};

/* The pods in the slot's domain, or NO_DOMAIN if its node lacks the term's label. */
int64_t tally_at(Tally *tally, const Slot *slot);
int64_t tally_total(const Tally *tally);
const TopologyTerm *tally_term(const Tally *tally);

/* For a spread: the pods in the emptiest domain, or 0 if there are fewer than minDomains. */
int64_t tally_least(Tally *tally);
