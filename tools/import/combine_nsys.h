/* `nsys stats -o run` writes a file for each table: run_cuda_api_sum.csv and so on. */
#ifndef TOOLS_IMPORT_COMBINE_NSYS_H
#define TOOLS_IMPORT_COMBINE_NSYS_H

#include "tools/profile/profile.h"

/* The path of its file, with "*" for the table's name. NULL if it is no such file. */
const char *nsys_run_name(struct pool *pool, const struct process *process);
/* Whether it is from `nsys stats`, and may have had work of that sort which no table gave. */
bool nsys_lacks_kernels(const struct process *process);
bool nsys_lacks_copies(const struct process *process);
bool nsys_lacks_faults(const struct process *process);

/* Joins the files of each run. */
void combine_nsys_files(struct profile *profile);

#endif
