/* The foreign formats, and how a file's is told. */
#ifndef TOOLS_IMPORT_FORMATS_H
#define TOOLS_IMPORT_FORMATS_H

#include "tools/import/common/importer.h"

/* Ended by NULL. */
extern const struct importer *const importers[];
/* NULL if there is none of that name. */
const struct importer *importers_find(const char *name);

/* Adds the processes of a foreign file, which must be able to seek. Complains on failure. */
bool import_file(struct profile *profile, const char *path, int descriptor,
                 struct import_options options);
/*
 * Each of ocount's files has one group of events, and each of nsys's one table. This gives a name
 * that the files of one such run share, or NULL for a file of another sort.
 */
const char *import_spread_run(struct pool *pool, const struct process *process);
/* After the last file: joins those that have parts of one run. */
void import_combine(struct profile *profile);
/* Whether that could change any process from this one on. */
bool import_may_combine(const struct profile *profile, size_t first);
/* What repeats of a run share: the program or, where that is only a file's name, the format. */
const char *import_run_sort(const struct process *process);

/* Whether it is from `nsys stats`, and may have had work of that sort which no table gave. */
bool nsys_lacks_kernels(const struct process *process);
bool nsys_lacks_copies(const struct process *process);
bool nsys_lacks_faults(const struct process *process);

#endif
