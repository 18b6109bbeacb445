#include "preload/runtimes/openacc/present_table.h"

#include "preload/runtimes/openacc/mapping_sums.h"
#include "preload/state/capture.h"
#include "preload/state/recording.h"
#include "preload/state/settings.h"
#include "preload/support/clock.h"
#include "preload/support/index.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
    ANY_DEVICE_NUMBER = INT_MIN,
    MAX_OVERLAPS = 1000,
    PAGE_BYTES = 4096,
    /* Made during the life of one whose record may since have left memory. */
    LONG_LIFE_MAPPINGS = 10000,
};

/* Not a struct lock, whose two system calls would be most of a directive's overhead. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* A signal handler that calls exit may bring an exit handler's directives here. */
static THREAD_LOCAL bool is_held;

static struct present_table {
    struct record_present_table *totals;
    /* A search tree of entries. */
    void *entries;
    uint64_t live_bytes;
    /* From a call to its record_directive. */
    struct index directives;
    struct mapping_sums sums;
    uintptr_t last_old_page;
    unsigned overlap_count;
} table;

/* Another thread may have been changing the tree, so it is left where it is. */
void present_table_forget(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    table = (struct present_table){0};
}

bool present_table_lock(void)
{
    if (is_held) {
        return false;
    }
    is_held = true;
    pthread_mutex_lock(&mutex);
    if (!table.totals && (table.totals = recording_append(sizeof *table.totals)) != NULL) {
        recording_publish(table.totals, RECORD_PRESENT_TABLE);
    }
    if (table.totals && !(table.totals->flags & PRESENT_LOST)) {
        return true;
    }
    present_table_unlock();
    return false;
}

void present_table_unlock(void)
{
    pthread_mutex_unlock(&mutex);
    is_held = false;
}

void present_table_set_flag(enum present_table_flag flag)
{
    table.totals->flags |= flag;
}

uint64_t present_table_serial(void)
{
    return table.totals->made;
}

/* Entries never overlap, so a range may count as equal to any that it touches. */
static int compare_entries(const void *one_item, const void *other_item)
{
    const struct present_entry *one = one_item;
    const struct present_entry *other = other_item;

    if (one->device.type != other->device.type) {
        return one->device.type < other->device.type ? -1 : 1;
    }
    if (one->device.number == ANY_DEVICE_NUMBER) {
        return 0;
    }
    if (one->device.number != other->device.number) {
        return one->device.number < other->device.number ? -1 : 1;
    }
    if (one->range.host < other->range.host) {
        return other->range.host - one->range.host < one->range.bytes ? 0 : -1;
    }
    return one->range.host - other->range.host < other->range.bytes ? 0 : 1;
}

struct present_entry *present_table_find(struct acc_device device, uint64_t host, uint64_t bytes)
{
    struct present_entry wanted = {.device = device, .range = {.host = host, .bytes = bytes}};
    struct present_entry **found = tfind(&wanted, &table.entries, compare_entries);

    return found ? *found : NULL;
}

bool present_entry_holds(const struct present_entry *entry, uint64_t host, uint64_t bytes)
{
    return entry && host >= entry->range.host && bytes <= entry->range.bytes &&
           host - entry->range.host <= entry->range.bytes - bytes;
}

static void move_into_recording(struct present_entry *entry)
{
    bool may_move = entry->record == &entry->unrecorded && !recording_is_half_full();
    struct record_mapping *record = may_move ? recording_append_history(sizeof *record) : NULL;

    if (record) {
        entry->unrecorded.head = record->head;
        *record = entry->unrecorded;
        recording_publish(record, RECORD_MAPPING);
        entry->record = record;
    }
    if (record && entry->sum) {
        mapping_sum_remove(entry->sum, record);
        entry->sum = NULL;
    }
}

static void keep_node(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf) {
        move_into_recording(*(struct present_entry *const *)node);
    }
}

/* Those that were never released are the ones to look for, however late they were made. */
__attribute__((destructor)) static void keep_what_is_left(void)
{
    if (table.totals && present_table_lock()) {
        twalk(table.entries, keep_node);
        present_table_unlock();
    }
}

static void count_new_entry(uint64_t bytes)
{
    struct record_present_table *totals = table.totals;

    totals->made++;
    table.live_bytes += bytes;
    if (totals->made - totals->ended > totals->peak_count) {
        totals->peak_count = totals->made - totals->ended;
    }
    if (table.live_bytes > totals->peak_bytes) {
        totals->peak_bytes = table.live_bytes;
    }
}

static struct present_entry *insert(const struct present_entry *wanted)
{
    struct present_entry *entry = malloc(sizeof *entry);

    if (entry) {
        *entry = *wanted;
        entry->record = &entry->unrecorded;
    }
    if (!entry || !tsearch(entry, &table.entries, compare_entries)) {
        free(entry);
        present_table_set_flag(PRESENT_LOST);
        return NULL;
    }
    return entry;
}

struct present_entry *present_table_add(struct acc_device device, struct mapped_range range,
                                        uint64_t device_address, uint64_t start_ticks)
{
    struct present_entry *entry;

    while ((entry = present_table_find(device, range.host, range.bytes)) != NULL) {
        present_table_end(entry, 0);
    }
    range.device_number = device.number >= 0 && device.number < RECORDING_NO_DEVICE
                              ? (uint16_t)device.number
                              : RECORDING_NO_DEVICE;
    entry = insert(&(struct present_entry){
        .device = device,
        .range = range,
        .device_address = device_address,
        .serial = present_table_serial(),
        .unrecorded = {.range = range, .device = device_address, .start_ticks = start_ticks},
    });
    if (!entry) {
        return NULL;
    }
    if (entry->serial < settings_max_mappings()) {
        move_into_recording(entry);
    }
    if (entry->record == &entry->unrecorded) {
        entry->sum = mapping_sums_add(&table.sums, range);
    }
    count_new_entry(range.bytes);
    return entry;
}

/* The page of a long-lived mapping's record may have had to come back into memory. */
static void count_page_of(const struct present_entry *entry)
{
    uintptr_t page = (uintptr_t)entry->record / PAGE_BYTES;

    if (entry->record != &entry->unrecorded && page != table.last_old_page &&
        present_table_serial() - entry->serial > LONG_LIFE_MAPPINGS) {
        table.last_old_page = page;
        recording_touch_history(PAGE_BYTES);
    }
}

void present_table_end(struct present_entry *entry, record_ref call)
{
    entry->record->range.end_call = call;
    entry->record->end_ticks = clock_ticks();
    if (entry->sum) {
        entry->sum->range.end_call = call;
        entry->sum->left_bytes -= entry->range.bytes;
    }
    count_page_of(entry);
    table.totals->ended++;
    table.live_bytes -= entry->range.bytes;
    tdelete(entry, &table.entries, compare_entries);
    free(entry);
}

void present_table_end_all(int device_type, record_ref call)
{
    struct acc_device devices = {device_type, ANY_DEVICE_NUMBER};

    for (struct present_entry *entry; (entry = present_table_find(devices, 0, 0)) != NULL;) {
        present_table_end(entry, call);
    }
}

static struct record_directive *directive_of(record_ref call)
{
    struct index_key key = {call, 0};
    record_ref known = index_find(&table.directives, key);

    if (known) {
        return recording_at(known);
    }
    struct record_directive *record = recording_append(sizeof *record);
    if (!record || !index_insert(&table.directives, key, recording_ref_of(record))) {
        present_table_set_flag(PRESENT_LOST);
        return NULL;
    }
    record->call = call;
    recording_publish(record, RECORD_DIRECTIVE);
    return record;
}

void present_table_count_copy(record_ref call, struct present_entry *entry,
                              enum copy_direction direction, uint64_t bytes)
{
    struct record_directive *directive = call && capture_is_on() ? directive_of(call) : NULL;
    struct record_mapping *mapping = entry ? entry->record : NULL;
    bool to_device = direction == DIRECTION_H2D;

    if (directive) {
        *(to_device ? &directive->h2d_bytes : &directive->d2h_bytes) += bytes;
    }
    if (mapping) {
        *(to_device ? &mapping->h2d_bytes : &mapping->d2h_bytes) += bytes;
    }
    if (entry && entry->sum) {
        *(to_device ? &entry->sum->h2d_bytes : &entry->sum->d2h_bytes) += bytes;
    }
}

struct record_overlap *present_table_add_overlap(struct mapped_range wanted,
                                                 const struct present_entry *older)
{
    struct record_overlap *record =
        table.overlap_count < MAX_OVERLAPS ? recording_append(sizeof *record) : NULL;

    if (record) {
        table.overlap_count++;
        record->wanted = wanted;
        record->older = older->range;
        recording_publish(record, RECORD_OVERLAP);
    }
    return record;
}
