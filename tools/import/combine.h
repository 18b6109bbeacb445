/* The ways of joining imported processes, and the steps that they share. */
#ifndef TOOLS_IMPORT_COMBINE_H
#define TOOLS_IMPORT_COMBINE_H

#include "tools/profile/profile.h"

/* Moves the points of its series, from the first on, that much later. */
void combine_delay_points(struct process *process, size_t first, int64_t delay_ns);
/* Appends the part's series, that much later, and its notes. */
void combine_series(struct process *whole, const struct process *part, int64_t delay_ns);
/* Has a flag for each process. The others keep their order. */
void combine_remove(struct profile *profile, const bool *is_removed);

/* Joins the runs of ocount that counted different events of one command. */
void combine_rotated_groups(struct profile *profile);

/* The path of its file, with "*" for the table's name. NULL if it is no such file. */
const char *nsys_run_name(struct pool *pool, const struct process *process);

/* Joins the files that `nsys stats -o run` writes: run_cuda_api_sum.csv and so on. */
void combine_nsys_files(struct profile *profile);

#endif
