#include "plan/binpack.h"

typedef struct {
    Demand *demand;
    int64_t priority; /* 0 for all while priorities are ignored */
    double size;
} Item;
typedef LIST(Item) Items;

typedef struct {
    Planner *planner;
    const Pool *pool;
    Pool *committing; /* the same pool, unless this is a trial */
    Arena scratch;
    Slots slots;
    int64_t max_new_nodes;
    Packing result;
} Packer;

static int compare_items(const void *left, const void *right) {
    const Item *a = left, *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->demand, b->demand);
}

static double share(int64_t request, int64_t allocatable) {
    return allocatable ? (double)request / (double)allocatable : 0;
}

static Items sorted_items(Packer *packer) {
    const Group *group = packer->pool->group;
    const int64_t *allocatable = group->template.allocatable;
    Items items = {0};
    FOR_EACH (Demand, demand, packer->planner->demands) {
        const Needs *needs = demand->pods->shape->needs;
        if (demand_waiting(demand) && demand->matches[group->index] >= demand->wanted)
            LIST_PUSH(&packer->scratch, items,
                      (Item){demand, packer->result.by_priority ? needs->priority : 0,
                             share(needs->cpu_millicores, allocatable[RESOURCE_CPU]) +
                                 share(needs->memory_bytes, allocatable[RESOURCE_MEMORY])});
    }
    LIST_SORT(items, compare_items);
    return items;
}

static void serve(Packer *packer, Demand *demand, size_t pods, bool on_upcoming_node) {
    Planner *planner = packer->planner;
    Pool *pool = packer->committing;
    const char *doubt = demand->matches[pool->group->index] == MATCH_MAYBE
                            ? ", if it comes up in the right zone"
                            : "";
    if (on_upcoming_node) {
        const char *detail =
            arena_format(planner->arena, "a node that is on its way has room for it%s", doubt);
        demand_serve_because(planner, demand, pods, "fits",
                             (Cause){pool->group, REASON_FITS_UPCOMING_NODE, detail});
        return;
    }
    const char *detail = arena_format(planner->arena, "a new node will have room for it%s", doubt);
    demand_serve_because(planner, demand, pods, "scale-up",
                         (Cause){pool->group, REASON_PENDING_PODS, detail});
    pool->pods += pods;
    if (!pool->first_demand)
        pool->first_demand = demand;
}

static bool open_node(Packer *packer) {
    if (packer->result.new_nodes == packer->max_new_nodes)
        return false;
    LIST_PUSH(&packer->scratch, packer->slots,
              planner_add_node(packer->planner, packer->pool->group));
    packer->result.new_nodes++;
    return true;
}

static void pack_demand(Packer *packer, Demand *demand) {
    const Shape *shape = demand->pods->shape;
    size_t waiting = demand_waiting(demand), placed = 0, on_upcoming = 0;
    size_t upcoming = packer->max_new_nodes ? 0 : (size_t)packer->pool->group->upcoming;
    for (size_t i = 0; placed < waiting && (i < packer->slots.count || open_node(packer)); i++) {
        for (; placed < waiting && fit_slot(shape, packer->slots.items[i], NULL); placed++) {
            layout_place(packer->planner->layout, packer->slots.items[i], shape);
            on_upcoming += i < upcoming;
        }
    }
    packer->result.pods += placed;
    packer->result.pods_left += waiting - placed;
    packer->result.cpu_millicores += (double)placed * (double)shape->needs->cpu_millicores;
    packer->result.memory_bytes += (double)placed * (double)shape->needs->memory_bytes;
    if (packer->committing && on_upcoming)
        serve(packer, demand, on_upcoming, true);
    if (packer->committing && placed > on_upcoming)
        serve(packer, demand, placed - on_upcoming, false);
}

static Packing pack(Packer packer) {
    Layout *layout = packer.planner->layout;
    size_t mark = layout_mark(layout);
    if (!packer.max_new_nodes)
        packer.slots = packer.pool->coming;
    Items items = sorted_items(&packer);
    FOR_EACH (const Item, item, items)
        pack_demand(&packer, item->demand);

    if (!packer.committing) {
        layout_rewind(layout, mark);
    } else if (packer.max_new_nodes) {
        FOR_EACH (Slot *, slot, packer.slots)
            LIST_PUSH(packer.planner->arena, packer.committing->coming, *slot);
        packer.committing->ordered += packer.result.new_nodes;
    }
    arena_free(&packer.scratch);
    return packer.result;
}

static bool priorities_differ(const Planner *planner) {
    const Demand *first = planner->demands.items, *last = first + planner->demands.count - 1;
    return first->pods->shape->needs->priority != last->pods->shape->needs->priority;
}

Packing binpack_try(Planner *planner, const Pool *pool, int64_t new_nodes) {
    Packer packer = {planner, pool, .max_new_nodes = new_nodes};
    Packing by_size = pack(packer);
    /* Size alone packs tightest, so priority matters only once some pod must be left out. */
    if (!by_size.pods || !by_size.pods_left || !priorities_differ(planner))
        return by_size;
    packer.result.by_priority = true;
    return pack(packer);
}

void binpack_commit(Planner *planner, Pool *pool, Packing trial) {
    pack((Packer){planner, pool, pool, .max_new_nodes = trial.new_nodes,
                  .result.by_priority = trial.by_priority});
}
