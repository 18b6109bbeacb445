/* The recording's samples and blocked time, by stack and thread. Threads must have been resolved.
 */
#include "tools/resolve/resolver.h"

#include <stdlib.h>

static int64_t *amount_in(struct profile_sample *sample, int64_t event)
{
    return event == MISSING ? &sample->cpu_ns : &sample->events[event];
}

/*
 * A sample stands for a whole period, even in a thread that ran for less, so by chance they may
 * come to more than was measured. `event` is MISSING for the CPU time.
 */
static void fit_to_total(struct process *process, int64_t event, int64_t total)
{
    int64_t sum = 0;

    for (size_t i = 0; i < process->samples.count; i++) {
        sum = amount_sum(sum, *amount_in(&process->samples.items[i], event));
    }
    if (total == MISSING || sum <= total) {
        return;
    }
    /* From what is left each time, so that rounding loses nothing. */
    for (size_t i = 0; i < process->samples.count && sum > 0; i++) {
        int64_t *amount = amount_in(&process->samples.items[i], event);
        int64_t share = *amount == sum ? total : amount_scaled(*amount, sum, total);
        sum -= *amount;
        total = amount_remainder(total, share);
        *amount = share;
    }
}

void resolve_samples(struct resolver *resolver)
{
    struct process *process = resolver->process;
    struct interner interner = {0};

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_SAMPLE) {
        const struct record_sample *record = recording_record(resolver->recording, ref);
        struct record_sample_tail tail;
        bool has_tail = recording_read_tail(resolver->recording, &record->head, record->events,
                                            &tail, sizeof tail);
        struct profile_sample sample = {
            .path = record->frame
                        ? path_of_stack(&resolver->paths,
                                        stack_of_path(&resolver->stacks, record->frame), NULL, 0)
                        : path_tree_add_name(&resolver->paths, MISSING, OWN_TIME),
            .thread = resolver_thread(resolver, record->thread),
            .samples = resolver_count(record->samples),
            .cpu_ns = resolver_count(record->cpu_ns),
            .system_ns = has_tail ? resolver_count(tail.system_ns) : MISSING,
            .events = resolver_events(resolver, record->events),
        };
        interner_add_number(&interner, sample.path);
        interner_add_number(&interner, sample.thread);
        size_t number = interner_finish_key(&interner);
        resolver_place(resolver, ref, number);
        if (number == process->samples.count) {
            *LIST_PUSH(process->samples) = sample;
        } else {
            struct profile_sample *sum = &process->samples.items[number];
            sum->samples = amount_sum(sum->samples, sample.samples);
            sum->cpu_ns = amount_sum(sum->cpu_ns, sample.cpu_ns);
            sum->system_ns = amount_sum(sum->system_ns, sample.system_ns);
            resolver_add_events(resolver, sum->events, sample.events);
        }
    }
    interner_free(&interner);
    fit_to_total(process, MISSING, process->cpu_ns);
    for (size_t i = 0; i < process->samples.count; i++) {
        struct profile_sample *sample = &process->samples.items[i];
        sample->system_ns = sample->system_ns < sample->cpu_ns ? sample->system_ns : sample->cpu_ns;
    }
    for (size_t event = 0; event < process->events.count; event++) {
        fit_to_total(process, (int64_t)event, process_event_total(process, event));
    }
}

/* Brief calls are estimated, so by chance they may come to more than a thread was off its CPU. */
static void fit_to_threads(struct process *process)
{
    int64_t *sums = process_blocked_ns_of_threads(process);

    for (size_t i = 0; i < process->blocking.count && process->finished; i++) {
        struct profile_blocking *blocking = &process->blocking.items[i];
        if (blocking->thread != MISSING) {
            const struct profile_thread *thread = &process->threads.items[blocking->thread];
            int64_t off_ns = amount_remainder(thread->wall_ns, thread->cpu_ns);
            if (off_ns != MISSING && sums[blocking->thread] > off_ns) {
                blocking->ns = amount_scaled(blocking->ns, sums[blocking->thread], off_ns);
            }
        }
    }
    free(sums);
}

void resolve_blocking(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_BLOCKING) {
        const struct record_blocking *record = recording_record(resolver->recording, ref);
        const struct stack *stack = stack_of_path(&resolver->stacks, record->frame);
        resolver_place(resolver, ref, resolver->process->blocking.count);
        *LIST_PUSH(resolver->process->blocking) = (struct profile_blocking){
            .path = path_of_stack(&resolver->paths, stack, NULL, 0),
            .thread = resolver_thread(resolver, record->thread),
            .api = resolver_text(resolver, record->name),
            .is_on_file = record->is_on_file,
            .count = resolver_count(record->count),
            .ns = resolver_count(record->ns),
        };
    }
    fit_to_threads(resolver->process);
}
