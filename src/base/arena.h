/* Memory that is grouped by lifetime and freed together. A zeroed Arena is ready to use. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
} Arena;

/* The memory is zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_free(Arena *arena);

#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))
#define ARENA_NEW(arena, Type) ARENA_ARRAY(arena, Type, 1)

/* The copy of NULL is NULL. */
char *arena_copy(Arena *arena, const char *text);
char *arena_copy_part(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
