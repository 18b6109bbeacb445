/* Reads and edits the program or a library as it lies in memory. It must stay loaded meanwhile. */
#ifndef PRELOAD_INTERCEPT_LOADED_MODULE_H
#define PRELOAD_INTERCEPT_LOADED_MODULE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct loaded_module {
    /* The file's name, without its folder. */
    const char *name;
    uintptr_t bias;
    const Elf64_Phdr *segments;
    size_t segment_count;
    /* NULL if it has none; it then has no imports either. */
    Elf64_Dyn *dynamic;
    const Elf64_Sym *symbols;
    const char *names;
    /* The relocations that may name a symbol: those of the linkage table, and the others. */
    Elf64_Rela *calls;
    size_t call_count;
    Elf64_Rela *others;
    size_t other_count;
    /* A bit for each segment that has been made writable. */
    uint64_t unlocked;
};

/* A word that the loader fills with a function's address. */
struct import {
    const char *name;
    const Elf64_Sym *symbol;
    uintptr_t *slot;
    Elf64_Rela *relocation;
    uint32_t type;
};

struct loaded_module loaded_module_from(const struct dl_phdr_info *information);
bool loaded_module_find(uintptr_t address, struct loaded_module *module);
bool loaded_module_holds(const struct loaded_module *module, uintptr_t address);
bool loaded_module_defines(const struct loaded_module *module, const char *name);
/* Both may return NULL. */
const void *loaded_module_unwind_index(const struct loaded_module *module);
const void *loaded_module_end_of_segment(const struct loaded_module *module, const void *address);

/* Goes through the imports. `position` starts as 0. */
bool loaded_module_next_import(const struct loaded_module *module, size_t *position,
                               struct import *import);

/* Makes the address writable until loaded_module_lock. False if the system refuses. */
bool loaded_module_unlock(struct loaded_module *module, const void *address);
void loaded_module_lock(struct loaded_module *module);
/* Makes an unlocked symbol of the module's stand for another function. */
void loaded_module_redefine(const struct loaded_module *module, const Elf64_Sym *symbol,
                            uintptr_t function);

/* A word of the module's that nothing else uses, and that is fresh whenever it is loaded. */
uint64_t *loaded_module_spare_word(const struct loaded_module *module);

#endif
