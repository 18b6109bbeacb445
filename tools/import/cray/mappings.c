/* Follows a rank's present table. Only open entries take memory here. */
#include "tools/import/cray/run.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Entries share an index only on different devices, or where lines were lost. */
    MAX_WITH_ONE_INDEX = 64,
    MAX_WITH_ONE_SIZE = 4096,
};

/* Linux puts the main thread's stack in the top 16 GiB; the top 8 MiB hold nothing else. */
#define STACK_AREA INT64_C(0x7ffc00000000)
#define STACK_ONLY_AREA INT64_C(0x7fffff800000)
#define STACK_END INT64_C(0x800000000000)
#define TOP_DOWN_MMAP_AREA INT64_C(0x7f0000000000)

/* Device addresses come from mmap, so they show whether the heap may be up there too. */
static bool is_on_stack(int64_t host, int64_t device)
{
    bool heap_is_elsewhere = device > 0 && device < TOP_DOWN_MMAP_AREA;

    return host < STACK_END && host >= (heap_is_elsewhere ? STACK_AREA : STACK_ONLY_AREA);
}

/* Valid until the next chain is looked up. */
static int64_t *chain_of_index(struct cray_run *run, int64_t index)
{
    size_t chain = cray_log_position(run->log, run->number, CRAY_CHAINS, CRAY_NO_TEXT, index,
                                     run->chains.count);

    if (chain == run->chains.count) {
        *LIST_PUSH(run->chains) = MISSING;
    }
    return &run->chains.items[chain];
}

static int64_t *chain_of_size(struct cray_run *run, int64_t bytes)
{
    return chain_of_index(run, -1 - bytes);
}

/* These give the link that leads to the entry, or NULL. */
static int64_t *find_device(struct cray_run *run, int64_t *link, int64_t device, int64_t bytes)
{
    for (int steps = 0; *link != MISSING && steps < MAX_WITH_ONE_INDEX; steps++) {
        struct cray_entry *entry = &run->entries.items[*link];
        int64_t start = entry->mapping.device;
        bool holds = bytes > 0 && device >= start && device - start <= entry->mapping.bytes - bytes;
        if (start != MISSING && (device == start || holds)) {
            return link;
        }
        link = &entry->next;
    }
    return NULL;
}

static int64_t *find_name(struct cray_run *run, int64_t *link, const char *name)
{
    for (int steps = 0; *link != MISSING && steps < MAX_WITH_ONE_SIZE; steps++) {
        if (run->entries.items[*link].mapping.name == name) {
            return link;
        }
        link = &run->entries.items[*link].next;
    }
    return NULL;
}

static struct process *process_with_totals(struct cray_run *run)
{
    struct process *process = cray_run_process(run);

    if (!process->mapping_basis) {
        process->mapping_basis = MAPPINGS_OBSERVED;
        process->mappings_made = 0;
        process->mappings_ended = 0;
        process->peak_mappings = 0;
        process->peak_mapped_bytes = 0;
    }
    return process;
}

static struct profile_mapping *open_entry(struct cray_run *run, int64_t *chain, const char *name,
                                          int64_t bytes)
{
    struct process *process = process_with_totals(run);
    int64_t number = run->unused_entry;

    if (number == MISSING) {
        number = (int64_t)run->entries.count;
        LIST_PUSH(run->entries)->next = MISSING;
    }
    struct cray_entry *entry = &run->entries.items[number];
    run->unused_entry = entry->next;
    *entry = (struct cray_entry){
        .mapping = {.name = name,
                    .path = cray_calls_current_path(run),
                    .end_path = MISSING,
                    .host = MISSING,
                    .device = MISSING,
                    .gpu = run->gpu,
                    .bytes = bytes,
                    .start_ns = run->now,
                    .end_ns = MISSING},
        .position = MISSING,
        .serial = process->mappings_made++,
        .next = *chain,
        .is_open = true,
    };
    *chain = number;
    if (run->log->room > 0) {
        run->log->room--;
        entry->position = (int64_t)process->mappings.count;
        (void)LIST_PUSH(process->mappings);
    }
    run->mapped_bytes = amount_sum(run->mapped_bytes, bytes);
    process->peak_mapped_bytes = amount_larger(process->peak_mapped_bytes, run->mapped_bytes);
    process->peak_mappings =
        amount_larger(process->peak_mappings, process->mappings_made - process->mappings_ended);
    return &entry->mapping;
}

/* For one that has ended, and for which the history had no room. */
static void add_to_sum(struct cray_run *run, const struct profile_mapping *mapping)
{
    struct process *process = cray_run_process(run);
    const char *name = mapping->name;
    size_t position =
        cray_log_position(run->log, run->number, CRAY_SUMS, name ? slice_of(name) : CRAY_NO_TEXT,
                          mapping->path, process->mapping_sums.count);

    if (position == process->mapping_sums.count) {
        *LIST_PUSH(process->mapping_sums) = (struct profile_mapping_sum){
            .name = name, .path = mapping->path, .host = MISSING, .gpu = MISSING};
    }
    struct profile_mapping_sum *sum = &process->mapping_sums.items[position];
    sum->end_path = mapping->end_path;
    sum->count++;
    sum->bytes = amount_sum(sum->bytes, mapping->bytes);
    sum->max_bytes = amount_larger(sum->max_bytes, mapping->bytes);
    sum->h2d_bytes = amount_sum(sum->h2d_bytes, mapping->h2d_bytes);
    sum->d2h_bytes = amount_sum(sum->d2h_bytes, mapping->d2h_bytes);
}

static void close_entry(struct cray_run *run, int64_t *link, int64_t path)
{
    struct process *process = cray_run_process(run);
    int64_t number = *link;
    struct cray_entry *entry = &run->entries.items[number];

    entry->mapping.end_ns = run->now;
    entry->mapping.end_path = path;
    if (entry->position != MISSING) {
        process->mappings.items[entry->position] = entry->mapping;
    } else {
        add_to_sum(run, &entry->mapping);
    }
    process->mappings_ended++;
    run->mapped_bytes = amount_remainder(run->mapped_bytes, entry->mapping.bytes);
    *link = entry->next;
    entry->is_open = false;
    entry->next = run->unused_entry;
    run->unused_entry = number;
}

static void add_copied(struct profile_mapping *mapping, enum cray_direction direction,
                       int64_t bytes)
{
    int64_t *sum = direction == CRAY_TO_DEVICE ? &mapping->h2d_bytes : &mapping->d2h_bytes;

    *sum = amount_sum(*sum, bytes);
}

/* The address ends its line, so only the allocation just before can show that it is whole. */
static int64_t whole_address(const struct cray_run *run, int64_t address)
{
    for (int64_t start = run->allocated; start > 0; start >>= 4) {
        if (start == address || address == MISSING) {
            return run->allocated;
        }
    }
    return address;
}

void cray_mappings_add(struct cray_run *run, const struct cray_message *message)
{
    int64_t device = whole_address(run, message->device);
    int64_t *chain = chain_of_index(run, message->number);
    int64_t *older = find_device(run, chain, device, 0);
    const char *name =
        run->name_length > 0
            ? cray_log_text(run->log, (struct slice){run->name, run->name + run->name_length})
            : NULL;

    if (older) {
        cray_log_count(run->log, ODD_REPLACED);
        close_entry(run, older, MISSING);
    }
    struct profile_mapping *mapping = open_entry(run, chain, name, message->bytes);
    mapping->host = message->host;
    mapping->device = device;
    mapping->on_stack = is_on_stack(message->host, device);
    run->allocated = MISSING;
    run->found_index = message->number;
}

void cray_mappings_remove(struct cray_run *run, const struct cray_message *message)
{
    int64_t *link = find_device(run, chain_of_index(run, message->number), message->device, 0);

    if (link) {
        close_entry(run, link, cray_calls_current_path(run));
    } else {
        process_with_totals(run);
        cray_log_count(run->log, ODD_ORPHAN);
    }
}

/* A pointer that is attached is written into another entry than the one that was looked up. */
void cray_mappings_copy(struct cray_run *run, const struct cray_message *message)
{
    int64_t *link =
        find_device(run, chain_of_index(run, run->found_index), message->device, message->bytes);

    if (link) {
        add_copied(&run->entries.items[*link].mapping, message->direction, message->bytes);
        return;
    }
    for (size_t i = 0; i < run->entries.count && i < MAX_WITH_ONE_SIZE; i++) {
        struct profile_mapping *mapping = &run->entries.items[i].mapping;
        if (run->entries.items[i].is_open && mapping->device != MISSING &&
            message->device >= mapping->device &&
            message->device - mapping->device < mapping->bytes) {
            add_copied(mapping, message->direction, message->bytes);
            return;
        }
    }
}

void cray_mappings_act(struct cray_run *run, const struct cray_message *message)
{
    if (!message->allocates && !message->frees) {
        return;
    }
    const char *name = cray_log_text(run->log, message->name);
    int64_t *chain = chain_of_size(run, message->bytes);

    if (message->allocates) {
        struct profile_mapping *mapping = open_entry(run, chain, name, message->bytes);
        /* An update names only a part, or the dummy argument, so it cannot be traced to one. */
        mapping->h2d_bytes = MISSING;
        mapping->d2h_bytes = MISSING;
    }
    if (message->frees && *chain == MISSING) {
        process_with_totals(run);
        cray_log_count(run->log, ODD_ORPHAN);
    } else if (message->frees) {
        int64_t *link = find_name(run, chain, name);
        if (!link) {
            cray_log_count(run->log, ODD_GUESSED);
        }
        close_entry(run, link ? link : chain, cray_calls_current_path(run));
    }
}

const struct profile_mapping *cray_mappings_at(struct cray_run *run, int64_t index)
{
    int64_t number = index == MISSING ? MISSING : *chain_of_index(run, index);

    return number == MISSING ? NULL : &run->entries.items[number].mapping;
}

static int by_serial(const void *one, const void *other)
{
    int64_t first = ((const struct cray_entry *)one)->serial;
    int64_t second = ((const struct cray_entry *)other)->serial;

    return (first > second) - (first < second);
}

/* Those never released are kept whatever the cap: they are what a user looks for. */
void cray_mappings_finish(struct cray_run *run)
{
    LIST_SORT(run->entries, by_serial);
    for (size_t i = 0; i < run->entries.count; i++) {
        const struct cray_entry *entry = &run->entries.items[i];
        struct process *process = cray_run_process(run);
        if (entry->is_open && entry->position == MISSING) {
            *LIST_PUSH(process->mappings) = entry->mapping;
        } else if (entry->is_open) {
            process->mappings.items[entry->position] = entry->mapping;
        }
    }
}
