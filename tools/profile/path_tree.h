/* Adds frames and paths to a process, each distinct one once, and tells its calls apart. */
#ifndef TOOLS_PROFILE_PATH_TREE_H
#define TOOLS_PROFILE_PATH_TREE_H

#include "tools/profile/profile.h"
#include "tools/support/interner.h"

/* Set `process`, which must have no frames or paths yet, and zero the rest. */
struct path_tree {
    struct process *process;
    struct interner frames;
    struct index paths;
};

/* For a process whose frames and paths were all added by another tree. */
struct path_tree path_tree_resume(struct process *process);
/* These return positions in the process's lists, and copy no texts. */
int64_t path_tree_add_frame(struct path_tree *tree, const struct profile_frame *frame);
int64_t path_tree_add(struct path_tree *tree, int64_t parent, int64_t frame);
/* For a frame that has only a name, such as "[CUDA calls]". */
int64_t path_tree_add_name(struct path_tree *tree, int64_t parent, const char *name);
void path_tree_free(struct path_tree *tree);

/* Calls that are counted together get the same number. */
size_t call_number(struct interner *calls, const struct profile_call *call);

#endif
