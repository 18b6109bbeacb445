/* What a directive or a routine asks to have done with each range of the host's memory. */
#ifndef PRELOAD_RUNTIMES_OPENACC_GOMP_ITEMS_H
#define PRELOAD_RUNTIMES_OPENACC_GOMP_ITEMS_H

#include "preload/runtimes/openacc/gomp_arguments.h"

enum item_flag {
    ITEM_CREATES = 1 << 0,
    /* When the mapping is made, when it ends, or in an update. */
    ITEM_COPIES_IN = 1 << 1,
    ITEM_COPIES_OUT = 1 << 2,
    /* In a directive that may either enter or exit. */
    ITEM_RELEASES = 1 << 3,
    ITEM_FINALIZES = 1 << 4,
    ITEM_POINTER = 1 << 5,
    ITEM_DESCRIPTOR = 1 << 6,
    /* It is copied to the device, but never enters the table. */
    ITEM_PRIVATE = 1 << 7,
    /* It need not be present, in whole or in part. */
    ITEM_OPTIONAL = 1 << 8,
    /* In an update or a `present` clause: the runtime aborts unless it is present. */
    ITEM_REQUIRED = 1 << 9,
    /* The program's own device memory, which only acc_unmap_data takes out of the table. */
    ITEM_OWN_MEMORY = 1 << 10,
    /* A function's `declare create`, which takes no reference to what is present already. */
    ITEM_SKIPS_PRESENT = 1 << 11,
};

struct item {
    uintptr_t host;
    size_t bytes;
    unsigned flags;
    /* Where the program keeps its pointer to the range, if the clauses tell; otherwise 0. */
    uintptr_t holder;
    /* For a pointer: the array or descriptor that it comes with, which may be null. */
    uintptr_t array;
    /* The rest is for gomp_mappings.c. As they were before the call: */
    bool was_present;
    bool was_known;
    /* What the runtime has just said; 0 if the range is absent. */
    uintptr_t device_address;
    /* It has added to an entry's structured count. */
    bool holds_reference;
    bool made_entry;
};

/* Needs room for one item for each clause. Pointers come last, since they may lie in the others. */
size_t gomp_items_read(struct gomp_clauses clauses, struct item *items);
/* Keeps those that `declare` maps or unmaps, and returns their count. */
size_t gomp_items_keep_declared(struct item *items, size_t count);

#endif
