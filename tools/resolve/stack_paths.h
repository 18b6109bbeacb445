/* Turns stacks into the profile's paths, with every frame. */
#ifndef TOOLS_RESOLVE_STACK_PATHS_H
#define TOOLS_RESOLVE_STACK_PATHS_H

#include "tools/profile/path_tree.h"
#include "tools/resolve/stacks.h"

/* `file`, if not NULL, and `line` place a call site that has no line. */
int64_t path_of_stack(struct path_tree *tree, const struct stack *stack, const char *file,
                      int64_t line);
/* One frame, named after the variable, where it is declared. It searches the modules met so far. */
int64_t path_of_variable(struct path_tree *tree, struct places *places, const char *name);
/* Not a path but a frame: that of the function which starts at the place. */
int64_t frame_of_function(struct path_tree *tree, struct places *places, const struct place *start);

#endif
