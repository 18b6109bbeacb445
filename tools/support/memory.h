/* Allocation for the tool. Running out of memory ends it, so none of these returns NULL. */
#ifndef TOOLS_SUPPORT_MEMORY_H
#define TOOLS_SUPPORT_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

_Noreturn void memory_run_out(void);
void *memory_or_die(void *memory);
/*
 * Makes a failed allocation end the tool in Jansson, SQLite and the code that is shared with the
 * library too. Otherwise it looks like damage to the input, or silently leaves something out.
 */
void memory_guard_libraries(void);
/* Zeroed. */
void *memory_allocate(size_t count, size_t item_bytes);
/* Free it. */
__attribute__((format(printf, 1, 0))) char *memory_format(const char *format, va_list arguments);

/* Makes room for item number `count`, zeroed, in an array that only this function has grown. */
void *memory_grow(void *items, size_t count, size_t item_bytes);

/* A growing array. Zeroed is empty; free `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* Gives a pointer to a new, zeroed item, which is valid until the next push. */
#define LIST_PUSH(list)                                                                            \
    ((list).items = memory_grow((list).items, (list).count, sizeof(__typeof__(*(list).items))),    \
     &(list).items[(list).count++])

/* qsort must not be given the NULL of an empty list. */
#define LIST_SORT(list, compare)                                                                   \
    ((list).count > 0 ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* Allocations that are freed together. Zeroed is empty. */
struct pool {
    LIST(void *) blocks;
};

/* Takes over memory from malloc. */
void *pool_adopt(struct pool *pool, void *memory);
void *pool_allocate(struct pool *pool, size_t count, size_t item_bytes);
/* NULL stays NULL. */
char *pool_copy(struct pool *pool, const char *text);
__attribute__((format(printf, 2, 3))) char *pool_format(struct pool *pool, const char *format, ...);
void pool_free(struct pool *pool);

#endif
