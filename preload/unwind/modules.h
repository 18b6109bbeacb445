/*
 * The executables and libraries that call paths have passed through. A module is never removed, so
 * its number stays valid after it is unloaded and another takes its address. If it is loaded again,
 * at any address, it gets the same number.
 */
#ifndef PRELOAD_UNWIND_MODULES_H
#define PRELOAD_UNWIND_MODULES_H

#include "include/recording_format.h"
#include "preload/support/system.h"
#include "preload/unwind/mappings.h"

#include <stdatomic.h>
#include <sys/stat.h>

enum {
    MODULES_MAX_FILES = 1024,
    /* Stretches of code without names share these, the latest displacing the oldest. */
    MODULES_MAX_NAMELESS = 64,
    MODULES_MAX = 1 + MODULES_MAX_FILES + MODULES_MAX_NAMELESS,
    MODULE_NONE = 0,
};

/* Tells a file from its successor at the same path. */
struct file_identity {
    uint64_t inode;
    uint64_t bytes;
    uint64_t modified_ns;
    /* Unlike that, it cannot be set back. */
    uint64_t changed_ns;
};

static inline uint64_t file_time_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline struct file_identity file_identity_of(const struct stat *file)
{
    return (struct file_identity){file->st_ino, (uint64_t)file->st_size,
                                  file_time_ns(file->st_mtim), file_time_ns(file->st_ctim)};
}

struct module {
    _Atomic uintptr_t start;
    uintptr_t end;
    /* Address in memory less address in the file. */
    uintptr_t bias;
    /* The .eh_frame_hdr section, or 0. */
    uintptr_t unwind_index;
    /* Some instruction of it. */
    _Atomic uintptr_t code_address;
    /* As the kernel's list of mappings gives it. */
    uint64_t inode;
    /* Of the file at `path` when the module was first met; zeroed if it was gone by then. */
    struct file_identity identity;
    /* A hash of its first page, for want of a build id. */
    uint64_t first_page_hash;
    /* Tells one stay at an address from all others; 0 once that is known to be over. */
    _Atomic uint64_t placement;
    /* An epoch in which it was known to be there. */
    _Atomic uint64_t seen_epoch;
    _Atomic uintptr_t build_id_address;
    bool is_program;
    /* It was unloaded, and nothing could tell it from another file in its place. */
    _Atomic bool is_retired;
    uint32_t build_id_bytes;
    uint8_t build_id[RECORDING_MAX_BUILD_ID];
    /* Empty for generated code. */
    char path[MAPPING_PATH_BYTES];
};

extern _Atomic uint64_t modules_unload_count;
extern _Atomic unsigned modules_unloading;

/*
 * What is learnt about an address holds for one epoch. While a library is being unloaded its
 * address may already be another's, so every caller gets an epoch of its own.
 */
static inline uint64_t modules_epoch(void)
{
    return modules_unloading ? ++modules_unload_count : modules_unload_count;
}

void modules_begin_unload(void);
void modules_end_unload(void);
/* For one that was unloaded: whatever is loaded later gets another number. */
void modules_retire(uint16_t number);
/* A library has been loaded, perhaps in the place of code that went without our dlclose. */
void modules_note_load(void);
void modules_restart_in_child(void);

/* The number of the module whose code is at `pc`. One thread at a time. */
uint16_t modules_find(uintptr_t pc, uint64_t epoch);
const struct module *modules_get(uint16_t number);
/* Whether that stay of the module is sure to last into the epoch. Takes no lock. */
bool modules_confirm(uint16_t number, uint64_t placement, uint64_t epoch);
/* Whether some files' code had to do without names. */
bool modules_have_run_out(void);

#endif
