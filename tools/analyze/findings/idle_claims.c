#include "tools/analyze/findings/idle_claims.h"

#include "tools/support/text.h"

#include <stdlib.h>

/* The GPUs are done when the last is. A filter leaves no spans, and so no such bound. */
static int64_t shortening_ns(const struct process *process, const int64_t *removed_ns)
{
    int64_t span_ns = 0;
    int64_t left_ns = 0;

    for (size_t i = 0; i < process->gpus.count; i++) {
        int64_t own_ns = process->gpus.items[i].span_ns;
        span_ns = own_ns > span_ns ? own_ns : span_ns;
        own_ns = amount_remainder(own_ns, removed_ns[i]);
        left_ns = own_ns > left_ns ? own_ns : left_ns;
    }
    return process->is_filtered ? INT64_MAX : span_ns - left_ns;
}

int64_t idle_unclaimed_ns(const struct review *review, struct idle_choice choice)
{
    const struct process *process = review->process;
    int64_t most_ns = 0;

    if (!review->is_idle_claimed) {
        return MISSING;
    }
    int64_t *by_device = memory_allocate(process->gpus.count, sizeof *by_device);
    for (size_t i = 0; i < process->gpu_idle.count; i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        if (!review->is_idle_claimed[i] && (size_t)idle->device < process->gpus.count &&
            choice.includes(review, idle, choice.context)) {
            by_device[idle->device] = amount_sum(by_device[idle->device], idle->ns);
            most_ns = amount_larger(most_ns, by_device[idle->device]);
        }
    }
    most_ns = amount_smaller(most_ns, shortening_ns(process, by_device));
    free(by_device);
    return most_ns;
}

void idle_claim(const struct review *review, struct idle_choice choice)
{
    for (size_t i = 0; i < review->process->gpu_idle.count && review->is_idle_claimed; i++) {
        review->is_idle_claimed[i] |=
            choice.includes(review, &review->process->gpu_idle.items[i], choice.context);
    }
}

int64_t idle_site(const struct review *review, const struct profile_gpu_idle *idle)
{
    static const char *const not_the_users[] = {IN_CUDA_CALLS, IN_OPENACC_CALLS, OWN_TIME};
    const struct process *process = review->process;
    int64_t path = process_idle_path(process, idle);

    if (path != MISSING && text_find(not_the_users, COUNT_OF(not_the_users),
                                     process_frame_of(process, path)->function) >= 0) {
        path = process->paths.items[path].parent;
    }
    return path == MISSING ? MISSING : (int64_t)review->sites[path];
}
