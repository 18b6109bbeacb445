/* Reads a loaded module's dynamic section, without the loader's help or its locks. */
#ifndef PRELOAD_SUPPORT_DYNAMIC_SECTION_H
#define PRELOAD_SUPPORT_DYNAMIC_SECTION_H

#include <link.h>
#include <stdint.h>

struct dynamic_section {
    /* NULL if the module has none. */
    Elf64_Dyn *entries;
    uintptr_t bias;
};

struct dynamic_section dynamic_section_of(const struct dl_phdr_info *module);
/* These give 0 for a missing entry. */
uint64_t dynamic_section_number(struct dynamic_section section, Elf64_Sxword tag);
void *dynamic_section_address(struct dynamic_section section, Elf64_Sxword tag);

/*
 * The module's first definition of the name, or with `previous` the next: there is one for each
 * version. NULL if there is none, or no GNU hash table.
 */
const Elf64_Sym *dynamic_section_find(struct dynamic_section section, const char *name,
                                      const Elf64_Sym *previous);

#endif
