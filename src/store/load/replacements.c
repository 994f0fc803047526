/* Reads what an evicted pod's replacement will request, if that differs from the pod itself. */
#include "sql.h"
#include "store/load/loader.h"

static const Needs *resized(Loader *loader, const Needs *original, int64_t cpu, int64_t memory) {
    Symbols *resources = &loader->cluster->resources;
    Needs *needs = ARENA_NEW(loader->arena, Needs);
    *needs = *original;
    needs->cpu_millicores = cpu;
    needs->memory_bytes = memory;
    needs->requests.count = needs->requests.capacity = 0;
    if (cpu)
        LIST_PUSH(loader->arena, needs->requests, (Request){symbols_intern(resources, "cpu"), cpu});
    if (memory)
        LIST_PUSH(loader->arena, needs->requests,
                  (Request){symbols_intern(resources, "memory"), memory});
    FOR_EACH (const Request, request, original->requests)
        if (request->resource->index != RESOURCE_CPU && request->resource->index != RESOURCE_MEMORY)
            LIST_PUSH(loader->arena, needs->requests, *request);
    return needs;
}

static void add_replacement(Loader *loader, Shape *shape, const Needs *needs) {
    Shape *replacement = ARENA_NEW(loader->arena, Shape);
    *replacement = *shape;
    replacement->index = loader->cluster->shapes.count;
    replacement->needs = needs;
    LIST_PUSH(loader->arena, loader->cluster->shapes, replacement);
    shape->replacement = replacement;
}

static Shape *find_shape(Loader *loader, const Symbol *namespace, int64_t metadata_id,
                         int64_t spec_id) {
    return *loader_memo_at(loader,
                           (MemoKey){MEMO_SHAPE, (int64_t) namespace->index, metadata_id, spec_id});
}

/* Right-sizing's requests take precedence. Otherwise, assume that whatever asked for an infeasible
 * in-place resize will set the same requests on the next pod. */
void load_replacements(Loader *loader) {
    const size_t originals = loader->cluster->shapes.count;
    for (Query *row = db_query(loader->db, SQL_LOAD_REPLACEMENTS); query_next(row);) {
        Shape *shape = find_shape(loader, loader_symbol(loader, row_text(row, "namespace")),
                                  row_integer(row, "metadata_id"), row_integer(row, "spec_id"));
        if (shape)
            add_replacement(
                loader, shape,
                resized(loader, shape->needs, row_integer(row, "cpu"), row_integer(row, "memory")));
    }
    for (size_t i = 0; i < originals; i++) {
        const Shape *each = loader->cluster->shapes.items[i];
        if (each->needs->wanted && !each->replacement && !each->is_terminating)
            add_replacement(loader,
                            find_shape(loader, each->namespace, each->metadata_id, each->spec_id),
                            each->needs->wanted);
    }
}
