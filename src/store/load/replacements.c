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

static void **find_right_size(Loader *loader, const Symbol *namespace, int64_t metadata_id,
                              int64_t spec_id) {
    return loader_memo_at(
        loader, (MemoKey){MEMO_RIGHT_SIZE, (int64_t) namespace->index, metadata_id, spec_id});
}

void load_right_sizes(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_REPLACEMENTS); query_next(row);) {
        RightSize *size = ARENA_NEW(&loader->scratch, RightSize);
        *size = (RightSize){row_integer(row, "cpu"), row_integer(row, "memory")};
        *find_right_size(loader, loader_symbol(loader, row_text(row, "namespace")),
                         row_integer(row, "metadata_id"), row_integer(row, "spec_id")) = size;
        loader->has_right_sizes = true;
    }
}

const RightSize *load_find_right_size(Loader *loader, const Shape *shape) {
    return loader->has_right_sizes
               ? *find_right_size(loader, shape->namespace, shape->metadata_id, shape->spec_id)
               : NULL;
}

/* Right-sizing's requests take precedence. Otherwise, assume that whatever asked for an infeasible
 * in-place resize will set the same requests on the next pod. */
void load_replacement(Loader *loader, Shape *shape, const RightSize *size) {
    if (size)
        add_replacement(loader, shape, resized(loader, shape->needs, size->cpu, size->memory));
    else if (shape->needs->wanted && !shape->is_terminating)
        add_replacement(loader, shape, shape->needs->wanted);
}
