/* Which catalog files and which CPU model a command works with. */
#ifndef TOOLS_COMMANDS_CATALOG_CHOICE_H
#define TOOLS_COMMANDS_CATALOG_CHOICE_H

#include "tools/catalog/cpu_catalog.h"

/* NULL is the default. */
struct catalog_choice {
    const char *paths;
    const char *cpu;
};

struct catalog_choice catalog_choice_from_settings(void);

/*
 * Reads the files, and checks the user's for each model that they name. Returns NULL, or what is
 * wrong. Free the files either way.
 */
const char *catalog_choice_read(const char *paths, struct cpu_files *files);
/* The same, and checks the CPU's name too. Complains on failure, and returns an exit status. */
int catalog_choice_load(struct catalog_choice choice, struct cpu_files *files);
/* The chosen model, or else this machine's. NULL if the catalog does not know it. */
const struct cpu_model *catalog_choice_model(struct catalog_choice choice,
                                             const struct cpu_files *files);

#endif
