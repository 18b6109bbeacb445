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

/* What the loader searches for a name. */
struct symbol_table {
    const Elf64_Sym *symbols;
    const char *names;
    /* A module has either or both. */
    const struct gnu_hash_table *gnu;
    const struct sysv_hash_table *sysv;
};

struct symbol_table dynamic_section_symbols(struct dynamic_section section);
uint32_t symbol_hash(const char *name);
/*
 * The module's first definition of the name, or with `previous` the next: there is one for each
 * version. NULL if there is none.
 */
const Elf64_Sym *symbol_table_find(const struct symbol_table *table, const char *name,
                                   uint32_t hash, const Elf64_Sym *previous);
/* The same, for one name. */
const Elf64_Sym *dynamic_section_find(struct dynamic_section section, const char *name,
                                      const Elf64_Sym *previous);
/* The address of a function that a relocated module defines. An IFUNC's resolver is asked. */
uintptr_t dynamic_section_function(struct dynamic_section section, const Elf64_Sym *symbol);

#endif
