/* Asks the kernel what is mapped at an address. Unlike the loader's list, this needs no lock. */
#ifndef PRELOAD_UNWIND_MAPPINGS_H
#define PRELOAD_UNWIND_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAPPING_PATH_BYTES = 1024
};

struct code_mapping {
    uintptr_t start;
    uintptr_t end;
    /* Where the same file's first byte is mapped and readable; 0 for generated code. */
    uintptr_t file_start;
    uint64_t inode;
    char path[MAPPING_PATH_BYTES];
};

/* False unless the address is executable. One thread at a time, with its signals blocked. */
bool mappings_find_code(uintptr_t address, struct code_mapping *mapping);

#endif
