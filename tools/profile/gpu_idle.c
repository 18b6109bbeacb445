#include "tools/profile/gpu_idle.h"

#include "tools/support/interner.h"

#include <stdlib.h>

enum {
    /* With more than one part in so many charged in error, the rest cannot be trusted either. */
    TOLERANCE = 10
};

struct profile_gpu_idle gpu_idle_unplaced(int64_t device, int64_t ns)
{
    return (struct profile_gpu_idle){
        .device = device,
        .call = MISSING,
        .sample = MISSING,
        .blocking = MISSING,
        .wait = MISSING,
        .ns = ns,
    };
}

static void add_item(struct process *process, struct interner *keys, struct profile_gpu_idle idle)
{
    if (idle.ns <= 0) {
        return;
    }
    interner_add_number(keys, idle.device);
    interner_add_number(keys, idle.call);
    interner_add_number(keys, idle.sample);
    interner_add_number(keys, idle.blocking);
    interner_add_number(keys, idle.wait);
    interner_add_number(keys, idle.before_call);
    size_t position = interner_finish_key(keys);
    if (position >= process->gpu_idle.count) {
        *LIST_PUSH(process->gpu_idle) = idle;
    } else {
        process->gpu_idle.items[position].ns += idle.ns;
    }
}

void gpu_idle_finish(struct process *process)
{
    struct profile_gpu_idle *items = process->gpu_idle.items;
    size_t count = process->gpu_idle.count;
    struct interner keys = {0};

    process->gpu_idle.items = NULL;
    process->gpu_idle.count = 0;
    for (int64_t device = 0; device < (int64_t)process->gpus.count; device++) {
        const struct profile_gpu *gpu = process_gpu(process, device);
        int64_t idle_ns = amount_remainder(gpu->span_ns, gpu->busy_ns);
        int64_t charged_ns = 0;
        for (size_t i = 0; i < count && idle_ns > 0; i++) {
            charged_ns = amount_sum(charged_ns, items[i].device == device ? items[i].ns : 0);
        }
        /* A record that came very late may have filled gaps that had been charged already. */
        bool is_trusted = idle_ns > 0 && charged_ns - idle_ns <= charged_ns / TOLERANCE;
        int64_t placed_ns = !is_trusted ? 0 : (charged_ns < idle_ns ? charged_ns : idle_ns);
        add_item(process, &keys, gpu_idle_unplaced(device, idle_ns - placed_ns));
        for (size_t i = 0; i < count && is_trusted; i++) {
            if (items[i].device == device) {
                items[i].ns = amount_take_share(&placed_ns, &charged_ns, items[i].ns);
                add_item(process, &keys, items[i]);
            }
        }
    }
    interner_free(&keys);
    free(items);
}
