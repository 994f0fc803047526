#include "fit/topology_counts.h"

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

struct TermCount {
    TopologyCounts *topology;
    const TopologyTerm *term;
    const Shape *asker; /* for a spread, which counts only nodes that its pod could run on */
    Domains *domains;
    LIST(Cell) cells; /* by domain */
    int64_t total;
    int64_t least; /* NO_DOMAIN until it is worked out again */
};

typedef struct {
    TermCounts counted_in, avoided_by;
    bool knows_avoiders;
} ShapeEntry;

typedef struct {
    TermCount *matches, *holders;
    LIST(const Shape *) avoiders; /* the shapes that have it as an anti-affinity */
} TermEntry;

struct TopologyCounts {
    Layout *layout;
    LIST(Domains *) domains;
    ShapeEntry *shapes; /* by index, like the next */
    TermEntry *terms;
    TermCounts spreads;
};

TopologyCounts *topology_counts_create(Layout *layout) {
    const Cluster *cluster = layout->cluster;
    TopologyCounts *topology = ARENA_NEW(layout->arena, TopologyCounts);
    *topology = (TopologyCounts){
        layout, .shapes = ARENA_ARRAY(layout->arena, ShapeEntry, cluster->shapes.count),
        .terms = ARENA_ARRAY(layout->arena, TermEntry, cluster->terms.count)};
    FOR_EACH (const Shape *, shape, cluster->shapes)
        FOR_EACH (const TopologyTerm *, term, (*shape)->needs->anti_affinity)
            LIST_PUSH(layout->arena, topology->terms[(*term)->index].avoiders, *shape);
    return topology;
}

static Domains *domains_of(TopologyCounts *topology, const Symbol *key) {
    FOR_EACH (Domains *, domains, topology->domains)
        if ((*domains)->key == key)
            return *domains;
    Arena *arena = topology->layout->arena;
    Domains *domains = ARENA_NEW(arena, Domains);
    domains->key = key;
    domains->numbers =
        ARENA_ARRAY(arena, int32_t, symbols_count(&topology->layout->cluster->symbols));
    LIST_PUSH(arena, topology->domains, domains);
    return domains;
}

/* Returns NULL if the node lacks the label. */
static Cell *cell_of(TermCount *counter, const Slot *slot) {
    Domains *domains = counter->domains;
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
    while (counter->cells.count <= domain)
        LIST_PUSH(counter->topology->layout->arena, counter->cells, (Cell){0});
    return &counter->cells.items[domain];
}

static bool takes_part(const TermCount *counter, const Node *node) {
    const TopologyTerm *term = counter->term;
    if (!counter->asker)
        return true;
    /* A copy of its group's template stands for it, and takes the pods. */
    if (node_is_starting(node))
        return false;
    FOR_EACH (const TopologyTerm *, sibling, counter->asker->needs->spread)
        if (!labels_find(node->labels, (*sibling)->topology_key))
            return false;
    return (!term->honors_node_affinity || needs_accept_node(counter->asker->needs, node)) &&
           (!term->honors_taints || !needs_find_untolerated_taint(counter->asker->needs, node));
}

static void add(TermCount *counter, const Slot *slot, int pods, int nodes) {
    Cell *cell = takes_part(counter, slot->node) ? cell_of(counter, slot) : NULL;
    if (!cell)
        return;
    cell->pods += pods;
    cell->nodes += nodes;
    counter->total += pods;
    counter->least = NO_DOMAIN;
}

void topology_count_move(TopologyCounts *topology, Move move) {
    FOR_EACH (TermCount *, counter, topology->shapes[move.shape->index].counted_in)
        add(*counter, move.slot, move.pods, 0);
}

void topology_count_slot(TopologyCounts *topology, Slot *slot, int sign) {
    FOR_EACH (TermCount *, counter, topology->spreads)
        add(*counter, slot, 0, sign);
    FOR_EACH (const Move, move, slot->moves)
        topology_count_move(topology, (Move){slot, move->shape, sign * move->pods});
}

static TermCount *start_count(TopologyCounts *topology, const TopologyTerm *term,
                              const Shape *asker) {
    TermCount *counter = ARENA_NEW(topology->layout->arena, TermCount);
    *counter = (TermCount){topology, term, asker, domains_of(topology, term->topology_key),
                           .least = NO_DOMAIN};
    return counter;
}

static void enroll(TermCount *counter, const Shape *shape) {
    TopologyCounts *topology = counter->topology;
    LIST_PUSH(topology->layout->arena, topology->shapes[shape->index].counted_in, counter);
    FOR_EACH (const Move, move, topology->layout->moves[shape->index])
        add(counter, move->slot, move->pods, 0);
}

TermCount *topology_counts_of_matches(TopologyCounts *topology, const TopologyTerm *term,
                                      const Shape *asker) {
    TermEntry *entry = &topology->terms[term->index];
    if (entry->matches)
        return entry->matches;
    bool is_spread = term->max_skew > 0;
    TermCount *counter = entry->matches = start_count(topology, term, is_spread ? asker : NULL);
    if (is_spread) {
        LIST_PUSH(topology->layout->arena, topology->spreads, counter);
        FOR_EACH (Slot *, slot, topology->layout->slots)
            add(counter, *slot, 0, +1);
        /* The scheduler counts no pod for a spread whose selector is empty. */
        if (!term->filters.items[0].pods.requirements.count)
            return counter;
    }
    FOR_EACH (const Shape *, shape, topology->layout->cluster->shapes)
        if (!(is_spread && (*shape)->is_terminating) && term_counts(term, *shape))
            enroll(counter, *shape);
    return counter;
}

TermCounts topology_counts_of_avoiders(TopologyCounts *topology, const Shape *shape) {
    ShapeEntry *avoided = &topology->shapes[shape->index];
    if (avoided->knows_avoiders)
        return avoided->avoided_by;
    avoided->knows_avoiders = true;
    FOR_EACH (const TopologyTerm *, term, topology->layout->cluster->terms) {
        TermEntry *entry = &topology->terms[(*term)->index];
        if (!entry->avoiders.count || !term_counts(*term, shape))
            continue;
        if (!entry->holders) {
            entry->holders = start_count(topology, *term, NULL);
            FOR_EACH (const Shape *, avoider, entry->avoiders)
                enroll(entry->holders, *avoider);
        }
        LIST_PUSH(topology->layout->arena, avoided->avoided_by, entry->holders);
    }
    return avoided->avoided_by;
}

int64_t term_count_at(TermCount *counter, const Slot *slot) {
    const Cell *cell = cell_of(counter, slot);
    return cell ? cell->pods : NO_DOMAIN;
}

int64_t term_count_total(const TermCount *counter) {
    return counter->total;
}

Cause term_count_explain(Arena *arena, const TermCount *counter, const Slot *slot, Cause cause) {
    const Symbol *key = counter->term->topology_key;
    if (key == counter->topology->layout->cluster->hostname_label)
        return CAUSE_UNDER(arena, cause, FACT_ON_THE_NODE);
    return CAUSE_UNDER(arena, cause, FACT_IN_DOMAIN, .key = key->text,
                       .value = labels_find(slot->node->labels, key)->text);
}

int64_t term_count_least(TermCount *counter) {
    if (counter->least != NO_DOMAIN)
        return counter->least;
    int64_t least = INT64_MAX, domains = 0;
    FOR_EACH (const Cell, cell, counter->cells) {
        if (cell->nodes) {
            domains++;
            least = MIN(least, cell->pods);
        }
    }
    counter->least = domains < counter->term->min_domains ? 0 : least;
    return counter->least;
}
