#include "fit/census.h"

#include "fit/rules.h"

/* Numbers the values of one node label. */
typedef struct {
    const Symbol *key;
    int32_t *numbers; /* by symbol index; from 1, and 0 until the value is met */
    int32_t count;
} Domains;

typedef struct {
    int32_t pods, nodes;
} Cell;

struct Tally {
    Census *census;
    const TopologyTerm *term;
    const Shape *asker; /* for a spread, which counts only nodes that its pod could run on */
    Domains *domains;
    LIST(Cell) cells; /* by domain */
    int64_t total;
    int64_t least; /* NO_DOMAIN until it is worked out again */
};

typedef struct {
    Tallies counted_in, avoided_by;
    bool knows_avoiders;
} ShapeEntry;

typedef struct {
    Tally *matches, *holders;
    LIST(const Shape *) avoiders; /* the shapes that have it as an anti-affinity */
} TermEntry;

struct Census {
    Layout *layout;
    LIST(Domains *) domains;
    ShapeEntry *shapes; /* by index, like the next */
    TermEntry *terms;
    Tallies spreads;
};

Census *census_create(Layout *layout) {
    const Cluster *cluster = layout->cluster;
    Census *census = ARENA_NEW(layout->arena, Census);
    *census =
        (Census){layout, .shapes = ARENA_ARRAY(layout->arena, ShapeEntry, cluster->shapes.count),
                 .terms = ARENA_ARRAY(layout->arena, TermEntry, cluster->terms.count)};
    FOR_EACH (const Shape *, shape, cluster->shapes)
        FOR_EACH (const TopologyTerm *, term, (*shape)->needs->anti_affinity)
            LIST_PUSH(layout->arena, census->terms[(*term)->index].avoiders, *shape);
    return census;
}

static Domains *domains_of(Census *census, const Symbol *key) {
    FOR_EACH (Domains *, domains, census->domains)
        if ((*domains)->key == key)
            return *domains;
    Arena *arena = census->layout->arena;
    Domains *domains = ARENA_NEW(arena, Domains);
    domains->key = key;
    domains->numbers =
        ARENA_ARRAY(arena, int32_t, symbols_count(&census->layout->cluster->symbols));
    LIST_PUSH(arena, census->domains, domains);
    return domains;
}

/* Returns NULL if the node lacks the label. */
static Cell *cell_of(Tally *tally, const Slot *slot) {
    Domains *domains = tally->domains;
    const Symbol *value = labels_find(slot->node->labels, domains->key);
    if (!value)
        return NULL;
    /* Each copy of a template is a host of its own. Real nodes cannot number as high. */
    size_t domain = slot->index;
    if (slot->node->object_id || value != slot->node->name) {
        if (!domains->numbers[value->index])
            domains->numbers[value->index] = ++domains->count;
        domain = (size_t)domains->numbers[value->index] - 1;
    }
    while (tally->cells.count <= domain)
        LIST_PUSH(tally->census->layout->arena, tally->cells, (Cell){0});
    return &tally->cells.items[domain];
}

static bool takes_part(const Tally *tally, const Node *node) {
    const TopologyTerm *term = tally->term;
    if (!tally->asker)
        return true;
    /* A copy of its group's template stands for it, and takes the pods. */
    if (node_is_starting(node))
        return false;
    FOR_EACH (const TopologyTerm *, sibling, tally->asker->needs->spread)
        if (!labels_find(node->labels, (*sibling)->topology_key))
            return false;
    return (!term->honors_node_affinity || needs_accept_node(tally->asker->needs, node)) &&
           (!term->honors_taints || !needs_find_barring_taint(tally->asker->needs, node));
}

static void add(Tally *tally, const Slot *slot, int pods, int nodes) {
    Cell *cell = takes_part(tally, slot->node) ? cell_of(tally, slot) : NULL;
    if (!cell)
        return;
    cell->pods += pods;
    cell->nodes += nodes;
    tally->total += pods;
    tally->least = NO_DOMAIN;
}

void census_count_move(Census *census, Move move) {
    FOR_EACH (Tally *, tally, census->shapes[move.shape->index].counted_in)
        add(*tally, move.slot, move.pods, 0);
}

void census_count_slot(Census *census, Slot *slot, int sign) {
    FOR_EACH (Tally *, tally, census->spreads)
        add(*tally, slot, 0, sign);
    FOR_EACH (const Move, move, slot->moves)
        census_count_move(census, (Move){slot, move->shape, sign * move->pods});
}

static Tally *start_tally(Census *census, const TopologyTerm *term, const Shape *asker) {
    Tally *tally = ARENA_NEW(census->layout->arena, Tally);
    *tally =
        (Tally){census, term, asker, domains_of(census, term->topology_key), .least = NO_DOMAIN};
    return tally;
}

static void enroll(Tally *tally, const Shape *shape) {
    Census *census = tally->census;
    LIST_PUSH(census->layout->arena, census->shapes[shape->index].counted_in, tally);
    FOR_EACH (const Move, move, census->layout->moves[shape->index])
        add(tally, move->slot, move->pods, 0);
}

Tally *census_of_matches(Census *census, const TopologyTerm *term, const Shape *asker) {
    TermEntry *entry = &census->terms[term->index];
    if (entry->matches)
        return entry->matches;
    bool is_spread = term->max_skew > 0;
    Tally *tally = entry->matches = start_tally(census, term, is_spread ? asker : NULL);
    if (is_spread) {
        LIST_PUSH(census->layout->arena, census->spreads, tally);
        FOR_EACH (Slot *, slot, census->layout->slots)
            add(tally, *slot, 0, +1);
        /* The scheduler counts no pod for a spread whose selector is empty. */
        if (!term->filters.items[0].pods.requirements.count)
            return tally;
    }
    FOR_EACH (const Shape *, shape, census->layout->cluster->shapes)
        if (!(is_spread && (*shape)->is_terminating) && term_counts(term, *shape))
            enroll(tally, *shape);
    return tally;
}

Tallies census_of_avoiders(Census *census, const Shape *shape) {
    ShapeEntry *avoided = &census->shapes[shape->index];
    if (avoided->knows_avoiders)
        return avoided->avoided_by;
    avoided->knows_avoiders = true;
    FOR_EACH (const TopologyTerm *, term, census->layout->cluster->terms) {
        TermEntry *entry = &census->terms[(*term)->index];
        if (!entry->avoiders.count || !term_counts(*term, shape))
            continue;
        if (!entry->holders) {
            entry->holders = start_tally(census, *term, NULL);
            FOR_EACH (const Shape *, avoider, entry->avoiders)
                enroll(entry->holders, *avoider);
        }
        LIST_PUSH(census->layout->arena, avoided->avoided_by, entry->holders);
    }
    return avoided->avoided_by;
}

int64_t tally_at(Tally *tally, const Slot *slot) {
    const Cell *cell = cell_of(tally, slot);
    return cell ? cell->pods : NO_DOMAIN;
}

int64_t tally_total(const Tally *tally) {
    return tally->total;
}

const TopologyTerm *tally_term(const Tally *tally) {
    return tally->term;
}

int64_t tally_least(Tally *tally) {
    if (tally->least != NO_DOMAIN)
        return tally->least;
    int64_t least = INT64_MAX, domains = 0;
    FOR_EACH (const Cell, cell, tally->cells) {
        if (cell->nodes) {
            domains++;
            least = MIN(least, cell->pods);
        }
    }
    tally->least = domains < tally->term->min_domains ? 0 : least;
    return tally->least;
}
