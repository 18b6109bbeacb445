/* The rule on what the host did while a GPU had no work. It gets what the other rules have left. */
#include "tools/analyze/findings/idle_claims.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* As a share of the run. Where the line itself is not known, it takes more to be of use. */
    MIN_PERCENT = 2,
    MIN_VAGUE_PERCENT = 20,
    /* As many as allocation-in-loop speaks of. */
    MANY_CALLS = 10,
};

enum doing {
    COMPUTING,
    BLOCKED,
    IN_CALL,
    BEFORE_CALL,
    /* Launching, or profshim's own work. */
    NOTHING_TO_MEND,
};

/* One thing that kept a GPU waiting: a function's own code, or one line's calls of one name. */
struct cause {
    enum doing doing;
    /* Summed over the GPUs. */
    int64_t ns;
    int64_t site;
    int64_t site_ns;
    const struct profile_gpu_idle *largest;
    /* For each of the process's items: its cause, or NULL. */
    const struct cause **of_item;
};

static enum doing doing_of(const struct review *review, const struct profile_gpu_idle *idle)
{
    const struct process *process = review->process;
    const struct profile_call *call = process_idle_call(process, idle);

    if (idle_site(review, idle) == MISSING) {
        return NOTHING_TO_MEND;
    }
    if (idle->sample != MISSING) {
        /* The two differ for a sample inside CUDA or profshim. */
        int64_t path = process_idle_path(process, idle);
        return idle_site(review, idle) != (int64_t)review->sites[path] ? NOTHING_TO_MEND
                                                                       : COMPUTING;
    }
    if (!call) {
        return idle->before_call ? BEFORE_CALL : BLOCKED;
    }
    bool allocates = call_has(call, CALL_ALLOCATES) || text_equals(call->role, "free");
    /* After such a call, the GPU may have been waiting for another GPU and not for the host. */
    bool only_queues = text_contains(call->api, "Launch") || text_contains(call->api, "Async") ||
                       (call_has(call, CALL_GIVES_GPU_WORK) && !call_has(call, CALL_COPIES));
    return only_queues || (allocates && call->calls >= MANY_CALLS) ? NOTHING_TO_MEND : IN_CALL;
}

static const char *api_of(const struct process *process, const struct profile_gpu_idle *idle)
{
    if (idle->call != MISSING) {
        return process->calls.items[idle->call].api;
    }
    return idle->blocking != MISSING ? process->blocking.items[idle->blocking].api : NULL;
}

/* A loop's time is spread over its lines, so a function's own code is one cause. */
static size_t cause_number(const struct review *review, struct interner *keys,
                           const struct profile_gpu_idle *idle, enum doing doing)
{
    int64_t site = idle_site(review, idle);
    const struct profile_frame *frame = &review->process->frames.items[site];

    interner_add_number(keys, doing);
    interner_add_text(keys, frame->function);
    interner_add_text(keys, frame->file);
    interner_add_number(keys, doing == COMPUTING ? frame->function_line : site);
    interner_add_text(keys, doing == BEFORE_CALL ? NULL : api_of(review->process, idle));
    return interner_finish_key(keys);
}

/* There are no more causes than items. Returns their number. */
static size_t find_causes(const struct review *review, struct cause *causes,
                          const struct cause **of_item)
{
    const struct process *process = review->process;
    int64_t *computing_ns = memory_allocate(process->frames.count, sizeof *computing_ns);
    struct interner keys = {0};

    for (size_t i = 0; i < process->gpu_idle.count; i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        enum doing doing = review->is_idle_claimed[i] ? NOTHING_TO_MEND : doing_of(review, idle);
        if (doing == NOTHING_TO_MEND) {
            continue;
        }
        struct cause *cause = &causes[cause_number(review, &keys, idle, doing)];
        int64_t site = idle_site(review, idle);
        of_item[i] = cause;
        cause->of_item = of_item;
        cause->doing = doing;
        cause->ns = amount_sum(cause->ns, idle->ns);
        computing_ns[site] = amount_sum(computing_ns[site], doing == COMPUTING ? idle->ns : 0);
        int64_t site_ns = doing == COMPUTING ? computing_ns[site] : cause->ns;
        if (site_ns >= cause->site_ns) {
            cause->site = site;
            cause->site_ns = site_ns;
        }
        cause->largest = !cause->largest || idle->ns > cause->largest->ns ? idle : cause->largest;
    }
    size_t count = keys.keys.count;
    interner_free(&keys);
    free(computing_ns);
    return count;
}

static bool is_due_to(const struct review *review, const struct profile_gpu_idle *idle,
                      const void *context)
{
    const struct cause *cause = context;

    return cause->of_item[idle - review->process->gpu_idle.items] == cause;
}

static const char *describe_computing(const struct review *review, const struct cause *cause)
{
    const struct process *process = review->process;
    const struct profile_frame *site = &process->frames.items[cause->site];
    const struct profile_sample *sample = &process->samples.items[cause->largest->sample];
    double percent = 100 * (double)cause->site_ns / (double)cause->ns;

    if (percent < 90 || !site->file) {
        return pool_format(
            review->pool, "%s computed%s", site->function,
            site->file ? pool_format(review->pool, ", %.0f%% of that on this line", percent) : "");
    }
    return sample->callee && cause->largest->ns > cause->ns / 2
               ? pool_format(review->pool, "this line computed, mostly in %s", sample->callee)
               : "this line computed";
}

static const char *remedy_in_call(const struct profile_call *call)
{
    if (call_has(call, CALL_MAPS_DATA)) {
        return "Map the data once, before the GPU's work begins";
    }
    if (call_has(call, CALL_COPIES)) {
        return "Copy from pinned memory with cudaMemcpyAsync, while a kernel runs";
    }
    return call_has(call, CALL_WAITS_FOR_GPU)
               ? "Give every GPU its work before waiting for any"
               : "Give the GPU its next work before this call, or make the call less often";
}

static const char *describe(const struct review *review, const struct cause *cause,
                            struct finding *finding)
{
    const struct process *process = review->process;
    const char *api = api_of(process, cause->largest);
    const char *who = frame_is_known(finding->site) ? "this line" : "the host";

    switch (cause->doing) {
    case COMPUTING:
        return describe_computing(review, cause);
    case BLOCKED:
        finding->remedy = "Do that ahead in another thread, while the GPU works, or wait less";
        return pool_format(review->pool, "%s waited in %s", who, api);
    case IN_CALL:
        finding->remedy = remedy_in_call(process_idle_call(process, cause->largest));
        return pool_format(review->pool, "%s was in %s", who, api);
    default:
        return pool_format(review->pool, "the host ran or waited in its own code, before %s %s",
                           frame_is_known(finding->site) ? "this line's" : "calls such as", api);
    }
}

/* On a crowded machine, time in which no sample fell may have gone on waiting for a CPU. */
static int64_t runnable_ns(const struct process *process, const struct cause *cause)
{
    int64_t thread = cause->largest->call == MISSING
                         ? MISSING
                         : process->calls.items[cause->largest->call].thread;
    int64_t ns = thread == MISSING ? MISSING : process->threads.items[thread].runnable_ns;

    /* A call has only its share of that. */
    if (ns > 0 && cause->doing == IN_CALL) {
        ns = amount_scaled(cause->ns, process->threads.items[thread].wall_ns, ns);
    }
    return amount_or_zero(ns);
}

static void check_starvation(const struct review *review, void *facts, int64_t threshold,
                             struct finding *finding)
{
    const struct cause *cause = facts;
    const struct process *process = review->process;
    struct gpu_period used = gpu_period_of(process);
    int64_t run_ns = process->wall_ns > used.span_ns ? process->wall_ns : used.span_ns;
    bool is_vague = cause->doing == BEFORE_CALL || !frame_is_known(finding->site);
    int64_t share_ns = run_ns / 100 * (is_vague ? MIN_VAGUE_PERCENT : MIN_PERCENT);
    int64_t least_ns = share_ns > threshold ? share_ns : threshold;
    int64_t ns = cause->ns < least_ns
                     ? 0
                     : idle_unclaimed_ns(review, (struct idle_choice){is_due_to, cause});

    if (amount_remainder(ns, runnable_ns(process, cause)) < least_ns) {
        return;
    }
    finding->problem =
        pool_format(review->pool, "The GPU sat idle while %s", describe(review, cause, finding));
    finding->saves_ns = cell_measured(ns);

    const struct profile_frame *wait = process_site_of(process, cause->largest->wait);
    if (frame_is_known(wait) && cause->largest->wait != cause->largest->call) {
        finding->remark = pool_format(review->pool, "The GPU had run out of work during %s at %s",
                                      process->calls.items[cause->largest->wait].api,
                                      units_place(review->pool, wait));
    }
}

static const struct rule rules[] = {
    {"gpu-starved", 50 * 1000 * 1000,
     "Do that work while the GPU is busy, move it to the GPU, or make it faster", check_starvation},
    {0},
};

void findings_in_idle_time(struct review *review)
{
    const struct process *process = review->process;

    if (!review->is_idle_claimed) {
        return;
    }
    struct cause *causes = memory_allocate(process->gpu_idle.count, sizeof *causes);
    const struct cause **of_item = memory_allocate(process->gpu_idle.count, sizeof(struct cause *));
    size_t count = find_causes(review, causes, of_item);
    for (size_t i = 0; i < count; i++) {
        review_site(review, rules, &process->frames.items[causes[i].site], &causes[i]);
    }
    free(of_item);
    free(causes);
}
