#include "tools/resolve/resolve.h"

#include "tools/resolve/resolver.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <sys/wait.h>

enum {
    SHELL_SIGNAL_BASE = 128
};

enum origin {
    FROM_RUN,
    FROM_PASS,
    FROM_FILE,
};

static const char *property(const struct resolver *resolver, enum text_role role)
{
    return text_as_utf8(resolver->pool, recording_property(resolver->recording, role));
}

static const char *gpu_tracing(const struct recording_header *header)
{
    if (!(header->flags & RECORDING_GPU_TIMED)) {
        return "off";
    }
    return (header->flags & RECORDING_GPU_FLUSHED) && header->gpu_dropped_records == 0 ? "complete"
                                                                                       : "partial";
}

static void resolve_identity(struct resolver *resolver)
{
    const struct recording_header *header = resolver->recording->header;
    struct process *process = resolver->process;
    const char *program = property(resolver, TEXT_PROGRAM);

    process->program = program ? program : "?";
    process->command = property(resolver, TEXT_COMMAND);
    process->host = property(resolver, TEXT_HOST);
    process->cpu = property(resolver, TEXT_CPU);
    process->pid = header->pid >= 0 ? header->pid : MISSING;
    process->rank = header->rank >= 0 ? header->rank : MISSING;
    process->start_unix_ns = amount_of(header->start_unix_ns);
    process->sample_hz = header->sample_hz;
    process->has_whole_stacks = true;
    process->gpu_tracing = gpu_tracing(header);
    process->captured = header->flags & RECORDING_CAPTURE_ASKED;
    process->capture_resumed = header->flags & RECORDING_CAPTURE_RESUMED;
}

static uint64_t later(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static void resolve_end(struct resolver *resolver, const struct observed_end *end)
{
    const struct recording_header *header = resolver->recording->header;
    struct process *process = resolver->process;

    process->finished = header->flags & RECORDING_FINISHED;
    process->exit = process->finished ? header->exit_status & 0xff : MISSING;
    process->signal = MISSING;
    resolver->end_ticks = later(header->start_ticks, header->last_ticks);
    if (process->finished) {
        return;
    }
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_CALL) {
        const struct record_call *call = recording_record(resolver->recording, ref);
        resolver->end_ticks =
            later(resolver->end_ticks, later(call->entered_ticks, call->left_ticks));
    }
    if (end && WIFSIGNALED(end->wait_status)) {
        process->signal = WTERMSIG(end->wait_status);
        process->exit = SHELL_SIGNAL_BASE + process->signal;
    } else if (end) {
        process->exit = WEXITSTATUS(end->wait_status);
    }
    if (end && end->unix_ns > header->start_unix_ns && header->ns_per_tick > 0) {
        double ticks = (double)(end->unix_ns - header->start_unix_ns) / header->ns_per_tick;
        resolver->end_ticks = later(resolver->end_ticks, header->start_ticks + (uint64_t)ticks);
    }
}

static void resolve_texts(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_TEXT) {
        const struct record_text *record = recording_record(resolver->recording, ref);
        if (record->role == TEXT_GPU_NAME) {
            process_add_gpu(resolver->process, resolver->process->gpus.count)->name =
                text_as_utf8(resolver->pool, record->text);
        } else if (record->role == TEXT_NOTE || record->role == TEXT_WARNING) {
            *LIST_PUSH(resolver->process->notes) = (struct profile_note){
                .text = text_as_utf8(resolver->pool, record->text),
                .shown = record->role == TEXT_WARNING,
            };
        }
    }
}

/* Of an unfinished process, the CPU time of threads that took no samples. */
static bool has_unseen_cpu_time(const struct recording *recording)
{
    int64_t unseen_ns = amount_of(recording->header->cpu_ns);

    FOR_EACH_RECORD (ref, recording, RECORD_THREAD) {
        const struct record_thread *record = recording_record(recording, ref);
        unseen_ns = amount_remainder(unseen_ns, amount_of(record->cpu_ns));
    }
    return unseen_ns > NOTABLE_CPU_NS;
}

static void resolve_life(const struct resolver *resolver, const struct record_thread *record,
                         struct profile_thread *thread)
{
    struct record_thread_tail tail;
    bool has_tail =
        recording_read_tail(resolver->recording, &record->head, record->events, &tail, sizeof tail);
    int64_t process_ns = resolver->process->wall_ns;

    thread->is_main =
        has_tail ? tail.flags & THREAD_IS_MAIN : record->tid == resolver->process->pid;
    thread->has_blocking = tail.flags & THREAD_HAS_BLOCKING;
    thread->wall_ns = tail.life_ticks > 0 ? resolver_ns(resolver, tail.life_ticks) : MISSING;
    thread->system_ns = tail.flags & THREAD_HAS_SYSTEM_TIME ? amount_of(tail.system_ns) : MISSING;
    thread->runnable_ns =
        tail.flags & THREAD_HAS_RUNNABLE_TIME ? amount_of(tail.runnable_ns) : MISSING;
    /* It starts a little before the process's clock does, and is taken to be there at a kill. */
    bool was_killed = has_tail && !(tail.flags & THREAD_HAS_SYSTEM_TIME);
    if (thread->is_main && (thread->wall_ns > process_ns || was_killed)) {
        thread->wall_ns = process_ns;
    }
}

static void resolve_usage(struct resolver *resolver)
{
    record_ref ref = recording_next(resolver->recording, RECORD_USAGE, 0);
    const struct record_usage *record = recording_record(resolver->recording, ref);

    resolver->process->peak_threads = ref ? amount_of(record->peak_threads) : MISSING;
    resolver->process->peak_resident_bytes = ref ? amount_of(record->peak_resident_bytes) : MISSING;
    resolver->process->faulted_bytes = ref ? amount_of(record->faulted_bytes) : MISSING;
}

static void resolve_threads(struct resolver *resolver)
{
    struct process *process = resolver->process;
    /* Samples are what brings a running thread's totals up to date. */
    bool has_samples = recording_next(resolver->recording, RECORD_SAMPLE, 0) != 0;
    bool others_were_idle = has_samples && !has_unseen_cpu_time(resolver->recording);
    int64_t noted_ns = amount_of(resolver->recording->header->cpu_ns);
    int64_t cpu_ns = has_samples ? 0 : MISSING;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_THREAD) {
        const struct record_thread *record = recording_record(resolver->recording, ref);
        const char *name =
            pool_format(&resolver->places.pool, "%.*s", (int)sizeof record->name, record->name);
        resolver_place(resolver, ref, process->threads.count);
        struct profile_thread *thread = LIST_PUSH(process->threads);
        bool has_totals = process->finished || (has_samples && record->cpu_ns > 0);
        thread->tid = record->threads == 1 && record->tid > 0 ? record->tid : MISSING;
        thread->name = text_as_utf8(resolver->pool, name);
        thread->threads = record->threads;
        thread->cpu_ns = has_totals ? amount_of(record->cpu_ns) : MISSING;
        thread->events =
            resolver_events(resolver, has_totals || others_were_idle ? record->events : NULL);
        resolve_life(resolver, record, thread);
        cpu_ns = amount_sum(cpu_ns, amount_of(record->cpu_ns));
    }
    process->cpu_ns = process->finished ? noted_ns : amount_larger(cpu_ns, noted_ns);
}

static void add_trace_keys(struct resolver *resolver, enum record_type type)
{
    FOR_EACH_RECORD (ref, resolver->recording, type) {
        int64_t position = resolver_position(resolver, ref);
        *LIST_PUSH(resolver->process->trace_keys) = (struct profile_trace_key){
            .key = ref,
            .call = type == RECORD_CALL ? position : MISSING,
            .work = type == RECORD_GPU_WORK ? position : MISSING,
            .paging = type == RECORD_PAGING ? position : MISSING,
        };
    }
}

static void resolve_trace(struct resolver *resolver)
{
    resolver->process->trace = property(resolver, TEXT_TRACE_PATH);
    if (resolver->process->trace) {
        resolver->process->trace_ns_per_tick = resolver->recording->header->ns_per_tick;
        add_trace_keys(resolver, RECORD_CALL);
        add_trace_keys(resolver, RECORD_GPU_WORK);
        add_trace_keys(resolver, RECORD_PAGING);
    }
}

static const struct record_frame *find_main(const struct recording *recording)
{
    FOR_EACH_RECORD (ref, recording, RECORD_CALL) {
        const struct record_call *call = recording_record(recording, ref);
        if (call->kind == CALL_MAIN && call->frame != 0) {
            return recording_record(recording, call->frame);
        }
    }
    return NULL;
}

static void resolve(struct profile *profile, const struct recording *recording,
                    const struct observed_end *end, enum origin origin)
{
    struct process *process = LIST_PUSH(profile->processes);
    struct resolver resolver = {
        .recording = recording,
        .process = process,
        .pool = &profile->pool,
        .places = {.recording = recording,
                   .texts = &profile->pool,
                   .main_frame = find_main(recording)},
        .stacks = {.places = &resolver.places},
        .paths = {.process = process},
        .is_pass = origin == FROM_PASS,
    };

    resolve_identity(&resolver);
    resolve_end(&resolver, end);
    process->wall_ns = resolver_ns(&resolver, resolver.end_ticks - recording->header->start_ticks);
    resolve_texts(&resolver);
    resolve_events(&resolver);
    resolve_threads(&resolver);
    resolve_usage(&resolver);
    resolve_series(&resolver);
    resolve_calls(&resolver);
    resolve_instrumented(&resolver);
    resolve_gpu_work(&resolver);
    resolve_gpu_memory(&resolver);
    resolve_mappings(&resolver);
    resolve_trace(&resolver);
    resolve_samples(&resolver);
    resolve_blocking(&resolver);
    resolve_sources(&resolver, origin == FROM_FILE);
    resolve_loops(&resolver);
    resolve_gpu_idle(&resolver);
    resolve_caveats(&resolver);

    index_clear(&resolver.positions);
    free(resolver.event_slots.items);
    free(resolver.sites.items);
    path_tree_free(&resolver.paths);
    stack_builder_free(&resolver.stacks);
    places_free(&resolver.places);
}

void resolve_recording(struct profile *profile, const struct recording *recording,
                       const struct observed_end *end)
{
    resolve(profile, recording, end, FROM_RUN);
}

void resolve_stored_recording(struct profile *profile, const struct recording *recording)
{
    resolve(profile, recording, NULL, FROM_FILE);
}

void resolve_pass(struct profile *profile, const struct recording *recording,
                  const struct observed_end *end)
{
    resolve(profile, recording, end, FROM_PASS);
}
