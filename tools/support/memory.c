#include "tools/support/memory.h"

#include "preload/support/system.h"

#include <jansson.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sqlite3_mem_methods sqlite_methods;

void memory_run_out(void)
{
    fputs("profshim: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *memory_or_die(void *memory)
{
    if (!memory) {
        memory_run_out();
    }
    return memory;
}

static void *allocate_for_jansson(size_t bytes)
{
    return memory_or_die(malloc(bytes));
}

static void *allocate_for_sqlite(int bytes)
{
    return memory_or_die(sqlite_methods.xMalloc(bytes));
}

static void *reallocate_for_sqlite(void *memory, int bytes)
{
    return memory_or_die(sqlite_methods.xRealloc(memory, bytes));
}

void memory_guard_libraries(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_methods);
    sqlite3_mem_methods guarded = sqlite_methods;
    guarded.xMalloc = allocate_for_sqlite;
    guarded.xRealloc = reallocate_for_sqlite;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &guarded);
    json_set_alloc_funcs(allocate_for_jansson, free);
    system_on_no_memory = memory_run_out;
}

void *memory_allocate(size_t count, size_t item_bytes)
{
    return memory_or_die(calloc(count ? count : 1, item_bytes));
}

char *memory_format(const char *format, va_list arguments)
{
    char *text = NULL;

    return memory_or_die(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void *memory_grow(void *items, size_t count, size_t item_bytes)
{
    /* The capacity is the count rounded up to a power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0) {
        items = memory_or_die(reallocarray(items, count ? 2 * count : 1, item_bytes));
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

void *pool_adopt(struct pool *pool, void *memory)
{
    *LIST_PUSH(pool->blocks) = memory_or_die(memory);
    return memory;
}

void *pool_allocate(struct pool *pool, size_t count, size_t item_bytes)
{
    return pool_adopt(pool, memory_allocate(count, item_bytes));
}

char *pool_copy(struct pool *pool, const char *text)
{
    return text ? pool_adopt(pool, strdup(text)) : NULL;
}

char *pool_format(struct pool *pool, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = memory_format(format, arguments);
    va_end(arguments);
    return pool_adopt(pool, text);
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->blocks.count; i++) {
        free(pool->blocks.items[i]);
    }
    free(pool->blocks.items);
    *pool = (struct pool){0};
}
