/* Turns stacks into the profile's paths, which hold the user's functions only. */
#ifndef TOOLS_RESOLVE_USER_PATHS_H
#define TOOLS_RESOLVE_USER_PATHS_H

#include "tools/resolve/stacks.h"
#include "tools/support/interner.h"

/* Set the first two members, and zero the rest. */
struct user_paths {
    struct process *process;
    struct places *places;
    struct interner frames;
    struct interner paths;
    /* Such as "[libm.so.6]". */
    struct memo module_names;
};

/* It ends at the call site. `file`, if not NULL, and `line` place a site that has no line. */
int64_t user_paths_of_call(struct user_paths *paths, const struct stack *stack, const char *file,
                           int64_t line);
/* It ends at the function to be charged, or at a row such as "[CUDA calls]". */
int64_t user_paths_of_sample(struct user_paths *paths, const struct stack *stack);
/* One frame, named after the variable, where it is declared. Only modules met so far are searched.
 */
int64_t user_paths_of_variable(struct user_paths *paths, const char *name);
/* Not a path but a frame: that of the function which starts at the place. */
int64_t user_paths_frame_of_function(struct user_paths *paths, const struct place *start);
void user_paths_free(struct user_paths *paths);

/* The library entry between the call site and the API, such as cublasSgemm; or NULL. */
const char *user_paths_library_entry(const struct stack *stack, const char *api, struct pool *pool);

#endif
