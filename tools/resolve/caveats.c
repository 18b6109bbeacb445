#include "tools/resolve/caveats.h"

#include "tools/resolve/gpu_caveats.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_UNFINISHED_NOTES = 4,
    /* Generous for what a thread takes to start and to end, which is outside its own total. */
    THREAD_ENDS_NS = 500 * 1000,
    NOTABLE_CPU_SHARE = 10,
};

static void note_ending(struct resolver *resolver)
{
    const struct process *process = resolver->process;

    if (process->finished) {
        return;
    }
    const char *figures = process->sample_hz > 0 ? "CPU time and events are as of its last sample"
                                                 : "without sampling, CPU time and events are n/a";
    if (process->signal != MISSING) {
        NOTE(resolver, "killed by signal %" PRId64 " (%s); %s", process->signal,
             strsignal((int)process->signal), figures);
    } else {
        NOTE(resolver, "unfinished: killed, replaced by exec or still running; %s", figures);
    }
}

static const struct profile_frame *site_of(const struct resolver *resolver, size_t call)
{
    static const struct profile_frame unknown = {.function = UNKNOWN_PLACE};
    int64_t path = resolver->sites.items[call];

    return path == MISSING ? &unknown : process_frame_of(resolver->process, path);
}

static void note_unfinished_calls(struct resolver *resolver)
{
    const struct process *process = resolver->process;
    int noted = 0;

    /* Inner calls come later, and say more about where the program was. */
    for (size_t i = process->calls.count; i-- > 0 && noted < MAX_UNFINISHED_NOTES;) {
        const struct profile_call *call = &process->calls.items[i];
        const struct profile_frame *site = site_of(resolver, i);
        if (call->unfinished == 0) {
            continue;
        }
        const char *place =
            site->file && site->line != MISSING
                ? pool_format(resolver->pool, "%s:%" PRId64, basename(site->file), site->line)
                : site->function;
        NOTE(resolver, "still under way at the end, and not counted: %s%s at %s",
             call_has(call, CALL_IS_REGION) ? "region " : "", call->api, place);
        noted++;
    }
}

static void note_unmeasured_threads(struct resolver *resolver)
{
    const struct process *process = resolver->process;
    int64_t elsewhere_ns = process->finished ? process->cpu_ns : 0;
    int64_t ends_ns = 0;

    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        elsewhere_ns = amount_remainder(elsewhere_ns, thread->cpu_ns);
        ends_ns = amount_sum(ends_ns, thread->threads * THREAD_ENDS_NS);
    }
    int64_t unexplained_ns = amount_remainder(elsewhere_ns, ends_ns);
    if (unexplained_ns > NOTABLE_CPU_NS && unexplained_ns > process->cpu_ns / NOTABLE_CPU_SHARE) {
        NOTE(resolver,
             "%.0f%% of the CPU time was in threads that profshim did not see start, and could not "
             "reach; it is not sampled, and its events are not counted",
             100.0 * (double)elsewhere_ns / (double)process->cpu_ns);
    }
}

static void note_losses(struct resolver *resolver)
{
    const struct recording_header *header = resolver->recording->header;

    if (resolver->recording->length < header->used_bytes) {
        NOTE(resolver, "the recording could not grow on disk, so its newest call paths are lost");
    }
    if (header->lost_calls > 0) {
        NOTE(resolver,
             "%" PRIu64 " calls are not counted: the recording is full; use fewer "
             "distinct region names",
             header->lost_calls);
    }
}

static void note_capture(struct resolver *resolver)
{
    if (resolver->recording->header->flags & RECORDING_CAPTURE_BEGUN) {
        NOTE(resolver, "only what ran between cudaProfilerStart and Stop is counted, except in "
                       "allocations and in the totals of main, threads and the process");
    } else if (resolver->process->captured) {
        NOTE(resolver, "nothing was captured: the program never called cudaProfilerStart; unset "
                       "PROFSHIM_CAPTURE");
    }
}

static void note_names(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->places.modules.count; i++) {
        const struct code_module *module = resolver->places.modules.items[i];
        const char *flaw = places_flaw_of_module(module);
        if (flaw) {
            NOTE(resolver, "%s %s", text_as_utf8(resolver->pool, module->path), flaw);
            return;
        }
    }
    for (size_t i = 0; i < resolver->process->calls.count; i++) {
        const struct profile_call *call = &resolver->process->calls.items[i];
        const char *module = site_of(resolver, i)->file ? NULL : site_of(resolver, i)->module;
        if (module && !call_has(call, CALL_IS_MAIN)) {
            NOTE(resolver, "%s has no line numbers; compile it with -g", module);
            return;
        }
    }
}

void resolve_caveats(struct resolver *resolver)
{
    note_ending(resolver);
    note_unfinished_calls(resolver);
    note_unmeasured_threads(resolver);
    note_losses(resolver);
    resolve_gpu_caveats(resolver);
    note_capture(resolver);
    note_names(resolver);
}
