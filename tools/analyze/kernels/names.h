/*
 * Short names for kernels, from their demangled ones. Results live in the pool.
 *
 * A kernel's group is the code that its author would look for: the function that holds its lambda
 * or its directive, the functor that a library's generic kernel applies, or else its own name
 * without template arguments.
 */
#ifndef TOOLS_ANALYZE_KERNELS_NAMES_H
#define TOOLS_ANALYZE_KERNELS_NAMES_H

#include "tools/table/table.h"

struct kernel_name {
    const char *kernel;
    const char *group;
    const char *short_name;
};

/* The group, with the template arguments if they are few. Other kernels may have the same. */
const char *kernel_brief_name(struct pool *pool, const char *kernel);

/*
 * Given different kernels, fills in their groups and short names. Each name has only as much as
 * tells it from the others: "advec_mom #3", "MulFunctor [float]".
 */
void kernel_names_tell_apart(struct pool *pool, struct kernel_name *names, size_t count);

/* The same for a table's column `kernel`. Has one name for each row, empty where it has none. */
struct kernel_name *kernel_names_of_rows(struct pool *pool, const struct table *table);

#endif
