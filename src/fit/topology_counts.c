#include "fit/topology_counts.h"

#include <string.h>

#include "fit/rules.h"
#include "model/selector_index.h"

/* Numbers the values of one node label. */
typedef struct {
    const Symbol *key;
    int32_t *numbers; /* by symbol index; from 1, and 0 until the value is met */
    int32_t count;
} Domains;

/* The nodes that a spread counts: those that its pod could run on. Most spreads share a few. */
typedef struct {
    const TopologyTerm *term;
    const Needs *needs;
    Domains *domains;
    LIST(int32_t) nodes; /* by domain */
    int64_t filled;      /* how many domains have one */
} NodeScope;

typedef struct {
    int32_t domain, pods;
} Cell;

struct TermCount {
    TopologyCounts *topology;
    const TopologyTerm *term;
    const NodeScope *scope; /* NULL unless it is a spread */
    Domains *domains;
    LIST(Cell) cells; /* of the domains that have pods, in order */
    int64_t total;
    int64_t fewest; /* among those; NO_DOMAIN until it is worked out again */
};

typedef struct {
    TermCounts counted_in, avoided_by;
    bool knows_avoiders;
} ShapeEntry;

typedef struct {
    TermCount *matches, *holders;
    LIST(const Shape *) counted;  /* the shapes that it selects */
    LIST(const Shape *) avoiders; /* the shapes that have it as an anti-affinity */
} TermEntry;

struct TopologyCounts {
    Layout *layout;
    LIST(Domains *) domains;
    ShapeEntry *shapes; /* by index, like the next two */
    TermEntry *terms;
    NodeScope *scopes;
    LIST(NodeScope *) scopes_in_use;
    SelectorIndex *selectors; /* of the terms */
    bool knows_counted;
};

/* A pod must pass every filter of a term, so the first can stand for them. */
static SelectorIndex *index_terms(Arena *arena, TopologyTerms terms) {
    Arena scratch = {0};
    IndexedSelector *selectors = ARENA_ARRAY(&scratch, IndexedSelector, terms.count);
    FOR_EACH (const TopologyTerm *, term, terms) {
        const PodFilter *filter = (*term)->filters.items;
        selectors[(*term)->index] =
            (IndexedSelector){filter->pods, filter->namespaces.items,
                              filter->more_namespaces.is_set ? 0 : filter->namespaces.count};
    }
    SelectorIndex *index = selector_index_build(arena, selectors, terms.count);
    arena_free(&scratch);
    return index;
}

TopologyCounts *topology_counts_create(Layout *layout) {
    const Cluster *cluster = layout->cluster;
    TopologyCounts *topology = ARENA_NEW(layout->arena, TopologyCounts);
    *topology = (TopologyCounts){
        layout, .shapes = ARENA_ARRAY(layout->arena, ShapeEntry, cluster->shapes.count),
        .terms = ARENA_ARRAY(layout->arena, TermEntry, cluster->terms.count),
        .scopes = ARENA_ARRAY(layout->arena, NodeScope, cluster->node_scope_count),
        .selectors = index_terms(layout->arena, cluster->terms)};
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

static int32_t domain_of(Domains *domains, const Slot *slot) {
    const Symbol *value = labels_find(slot->node->labels, domains->key);
    if (!value)
        return NO_DOMAIN;
    /* Each copy of a template is a host of its own. Real nodes cannot number as high. */
    if (!slot->node->object_id && value == slot->node->name)
        return (int32_t)slot->index;
    if (!domains->numbers[value->index])
        domains->numbers[value->index] = ++domains->count;
    return domains->numbers[value->index] - 1;
}

static bool is_in_scope(const NodeScope *scope, const Node *node) {
    /* A copy of its group's template stands for it, and takes the pods. */
    if (node_is_starting(node))
        return false;
    FOR_EACH (const TopologyTerm *, sibling, scope->needs->spread)
        if (!labels_find(node->labels, (*sibling)->topology_key))
            return false;
    return (!scope->term->honors_node_affinity || needs_accept_node(scope->needs, node)) &&
           (!scope->term->honors_taints || !needs_find_untolerated_taint(scope->needs, node));
}

static void count_node(Arena *arena, NodeScope *scope, const Slot *slot, int sign) {
    const int32_t domain =
        is_in_scope(scope, slot->node) ? domain_of(scope->domains, slot) : NO_DOMAIN;
    if (domain == NO_DOMAIN)
        return;
    while (!scope->nodes.items || scope->nodes.count <= (size_t)domain)
        LIST_PUSH(arena, scope->nodes, 0);
    int32_t *nodes = &scope->nodes.items[domain];
    scope->filled += (*nodes + sign > 0) - (*nodes > 0);
    *nodes += sign;
}

/* Where the domain's cell is, or would go. */
static size_t find_cell(const TermCount *counter, int32_t domain) {
    size_t first = 0, end = counter->cells.count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (counter->cells.items[middle].domain < domain)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static bool has_cell(const TermCount *counter, size_t place, int32_t domain) {
    return place < counter->cells.count && counter->cells.items[place].domain == domain;
}

static void count_pods(TermCount *counter, const Slot *slot, int pods) {
    const int32_t domain = !counter->scope || is_in_scope(counter->scope, slot->node)
                               ? domain_of(counter->domains, slot)
                               : NO_DOMAIN;
    if (domain == NO_DOMAIN)
        return;
    const size_t place = find_cell(counter, domain);
    if (!has_cell(counter, place, domain)) {
        LIST_PUSH(counter->topology->layout->arena, counter->cells, (Cell){0});
        Cell *cell = &counter->cells.items[place];
        memmove(cell + 1, cell, (counter->cells.count - 1 - place) * sizeof *cell);
        *cell = (Cell){domain};
    }
    Cell *cell = &counter->cells.items[place];
    cell->pods += pods;
    if (!cell->pods)
        memmove(cell, cell + 1, (--counter->cells.count - place) * sizeof *cell);
    counter->total += pods;
    counter->fewest = NO_DOMAIN;
}

void topology_count_move(TopologyCounts *topology, Move move) {
    FOR_EACH (TermCount *, counter, topology->shapes[move.shape->index].counted_in)
        count_pods(*counter, move.slot, move.pods);
}

void topology_count_slot(TopologyCounts *topology, Slot *slot, int sign) {
    FOR_EACH (NodeScope *, scope, topology->scopes_in_use)
        count_node(topology->layout->arena, *scope, slot, sign);
    FOR_EACH (const Move, move, slot->moves)
        topology_count_move(topology, (Move){slot, move->shape, sign * move->pods});
}

static const NodeScope *scope_of(TopologyCounts *topology, const TopologyTerm *term,
                                 const Needs *needs) {
    NodeScope *scope = &topology->scopes[term->node_scope];
    if (!scope->term) {
        *scope = (NodeScope){term, needs, domains_of(topology, term->topology_key)};
        LIST_PUSH(topology->layout->arena, topology->scopes_in_use, scope);
        FOR_EACH (Slot *, slot, topology->layout->slots)
            count_node(topology->layout->arena, scope, *slot, +1);
    }
    return scope;
}

static TermCount *start_count(TopologyCounts *topology, const TopologyTerm *term,
                              const NodeScope *scope) {
    TermCount *counter = ARENA_NEW(topology->layout->arena, TermCount);
    *counter = (TermCount){topology, term, scope, domains_of(topology, term->topology_key),
                           .fewest = NO_DOMAIN};
    return counter;
}

static void enroll(TermCount *counter, const Shape *shape) {
    TopologyCounts *topology = counter->topology;
    LIST_PUSH(topology->layout->arena, topology->shapes[shape->index].counted_in, counter);
    FOR_EACH (const Move, move, topology->layout->moves[shape->index])
        count_pods(counter, move->slot, move->pods);
}

static void list_counted_shapes(TopologyCounts *topology) {
    const Cluster *cluster = topology->layout->cluster;
    topology->knows_counted = true;
    FOR_EACH (const Shape *, shape, cluster->shapes) {
        const Positions terms = selector_index_find(topology->selectors, *shape);
        FOR_EACH (const size_t, term, terms)
            if (term_counts(cluster->terms.items[*term], *shape))
                LIST_PUSH(topology->layout->arena, topology->terms[*term].counted, *shape);
    }
}

TermCount *topology_counts_of_matches(TopologyCounts *topology, const TopologyTerm *term,
                                      const Shape *asker) {
    TermEntry *entry = &topology->terms[term->index];
    if (entry->matches)
        return entry->matches;
    const bool is_spread = term->max_skew > 0;
    TermCount *counter = entry->matches =
        start_count(topology, term, is_spread ? scope_of(topology, term, asker->needs) : NULL);
    /* The scheduler counts no pod for a spread whose selector is empty. */
    if (is_spread && !term->filters.items[0].pods.requirements.count)
        return counter;
    if (!topology->knows_counted)
        list_counted_shapes(topology);
    FOR_EACH (const Shape *, shape, entry->counted)
        if (!(is_spread && (*shape)->is_terminating))
            enroll(counter, *shape);
    return counter;
}

TermCounts topology_counts_of_avoiders(TopologyCounts *topology, const Shape *shape) {
    ShapeEntry *avoided = &topology->shapes[shape->index];
    if (avoided->knows_avoiders)
        return avoided->avoided_by;
    avoided->knows_avoiders = true;
    const Positions terms = selector_index_find(topology->selectors, shape);
    FOR_EACH (const size_t, position, terms) {
        const TopologyTerm *term = topology->layout->cluster->terms.items[*position];
        TermEntry *entry = &topology->terms[*position];
        if (!entry->avoiders.count || !term_counts(term, shape))
            continue;
        if (!entry->holders) {
            entry->holders = start_count(topology, term, NULL);
            FOR_EACH (const Shape *, avoider, entry->avoiders)
                enroll(entry->holders, *avoider);
        }
        LIST_PUSH(topology->layout->arena, avoided->avoided_by, entry->holders);
    }
    return avoided->avoided_by;
}

int64_t term_count_at(TermCount *counter, const Slot *slot) {
    const int32_t domain = domain_of(counter->domains, slot);
    if (domain == NO_DOMAIN)
        return NO_DOMAIN;
    const size_t place = find_cell(counter, domain);
    return has_cell(counter, place, domain) ? counter->cells.items[place].pods : 0;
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
    const int64_t domains = counter->scope->filled;
    if (domains < counter->term->min_domains || (int64_t)counter->cells.count < domains)
        return 0;
    if (counter->fewest == NO_DOMAIN) {
        counter->fewest = INT64_MAX;
        FOR_EACH (const Cell, cell, counter->cells)
            counter->fewest = MIN(counter->fewest, cell->pods);
    }
    return counter->fewest;
}
