#include "tools/analyze/launches.h"

#include "tools/analyze/site_numbers.h"
#include "tools/support/interner.h"

#include <stdlib.h>

static int64_t site_of(const struct process *process, const size_t *sites, int64_t call)
{
    return call == MISSING ? MISSING : (int64_t)sites[process->calls.items[call].path];
}

static bool *find_firsts(const struct process *process)
{
    const struct profile_gpu_work *works = process->gpu_work.items;
    bool *holds_first = memory_allocate(process->gpu_work.count, sizeof *holds_first);
    size_t *sites = process->gpu_work.count > 0 ? site_numbers_of(process) : NULL;
    LIST(size_t) earliest = {0};
    struct interner groups = {0};

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        if (works[i].first_start_ns == MISSING) {
            continue;
        }
        interner_add_text(&groups, works[i].kernel);
        interner_add_number(&groups, site_of(process, sites, works[i].call));
        interner_add_number(&groups, site_of(process, sites, works[i].captured_by));
        size_t group = interner_finish_key(&groups);
        if (group >= earliest.count) {
            *LIST_PUSH(earliest) = i;
        } else if (works[i].first_start_ns < works[earliest.items[group]].first_start_ns) {
            earliest.items[group] = i;
        }
    }
    for (size_t group = 0; group < earliest.count; group++) {
        holds_first[earliest.items[group]] = true;
    }
    interner_free(&groups);
    free(earliest.items);
    free(sites);
    return holds_first;
}

struct launches launches_of(const struct process *process)
{
    struct launches launches = {
        .holds_first = find_firsts(process),
        .part_count = process->paging.count + process->kernel_paging.count,
    };

    launches.parts = memory_allocate(launches.part_count, sizeof *launches.parts);
    for (size_t i = 0; i < process->paging.count; i++) {
        launches.parts[i] = process_whole_paging(process, i);
    }
    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        struct profile_kernel_paging part = process->kernel_paging.items[i];
        struct profile_kernel_paging *rest = &launches.parts[part.paging];
        rest->count = amount_remainder(rest->count, part.count);
        rest->value = amount_remainder(rest->value, part.value);
        rest->ns = amount_remainder(rest->ns, part.ns);
        part.first &= launches.holds_first[part.work];
        launches.parts[process->paging.count + i] = part;
    }
    return launches;
}

void launches_free(struct launches *launches)
{
    free(launches->holds_first);
    free(launches->parts);
}
