/*
 * Our copy of the runtime's present table, and its history in the recording. Everything here is
 * called between lock and unlock, by a thread that has recorded a call. Never call the runtime
 * while holding the lock: its callbacks take ours while they hold its own.
 */
#ifndef PRELOAD_RUNTIMES_OPENACC_PRESENT_TABLE_H
#define PRELOAD_RUNTIMES_OPENACC_PRESENT_TABLE_H

#include "include/recording_openacc.h"
#include "preload/state/runtime.h"

#include <stdbool.h>

extern struct runtime openacc_runtime;

struct acc_device {
    /* In the runtime's own numbering. */
    int type;
    /* Negative where there is none. */
    int number;
};

struct present_entry {
    struct acc_device device;
    struct mapped_range range;
    uint64_t device_address;
    /* How many entries were made before it. */
    uint64_t serial;
    /* In the recording; once the history has been cut, the next member. */
    struct record_mapping *record;
    struct record_mapping unrecorded;
    /* Where it counts while it is unrecorded, or NULL. */
    struct record_mapping_sum *sum;
    /* OpenACC's two reference counts. They end modelled entries; libgomp says when others end. */
    uint64_t structured_count;
    uint64_t dynamic_count;
};

/* False, and not locked, if the table cannot be followed. */
bool present_table_lock(void);
void present_table_unlock(void);

void present_table_set_flag(enum present_table_flag flag);
/* The serial that the next entry will get. */
uint64_t present_table_serial(void);

/* An entry that shares a byte with the range, or NULL. */
struct present_entry *present_table_find(struct acc_device device, uint64_t host, uint64_t bytes);
bool present_entry_holds(const struct present_entry *entry, uint64_t host, uint64_t bytes);

/* Ends the entries in its way. NULL when out of memory. */
struct present_entry *present_table_add(struct acc_device device, struct mapped_range range,
                                        uint64_t device_address, uint64_t start_ticks);
void present_table_end(struct present_entry *entry, record_ref call);
void present_table_end_all(int device_type, record_ref call);

/* Charges a copy to the call and, unless it is NULL, to the entry. */
void present_table_count_copy(record_ref call, struct present_entry *entry,
                              enum copy_direction direction, uint64_t bytes);

/* NULL if it is not recorded. */
struct record_overlap *present_table_add_overlap(struct mapped_range wanted,
                                                 const struct present_entry *older);

/* For the child of a fork. It takes no lock. */
void present_table_forget(void);

#endif
