/* Reads what right-sizing will make of the pods that replace evicted ones. */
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

void load_replacements(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_REPLACEMENTS); query_next(row);) {
        const Symbol *namespace = loader_symbol(loader, row_text(row, "namespace"));
        Shape *shape = *loader_memo_at(loader, (MemoKey){MEMO_SHAPE, (int64_t) namespace->index,
                                                         row_integer(row, "metadata_id"),
                                                         row_integer(row, "spec_id")});
        if (!shape)
            continue;
        Shape *replacement = ARENA_NEW(loader->arena, Shape);
        *replacement = *shape;
        replacement->index = loader->cluster->shapes.count;
        replacement->needs =
            resized(loader, shape->needs, row_integer(row, "cpu"), row_integer(row, "memory"));
        LIST_PUSH(loader->arena, loader->cluster->shapes, replacement);
        shape->replacement = replacement;
    }
}
