/* The recording's GPU idle time. Calls, samples and blocking calls must have been resolved. */
#include "tools/profile/gpu_idle.h"
#include "tools/resolve/resolver.h"

#include <math.h>
#include <stdlib.h>

/* A GPU's idle time in the host code before one call, and the samples that fell in that time. */
struct host_time {
    int64_t ns;
    int64_t samples;
    int64_t sampled_ns;
    /* The part of `ns` that its samples are still to share. */
    int64_t explained_ns;
};

struct host_times {
    struct interner keys;
    LIST(struct host_time) list;
};

static struct host_time *host_time_of(struct host_times *times,
                                      const struct record_gpu_idle *record)
{
    interner_add_number(&times->keys, record->device);
    interner_add_number(&times->keys, record->call);
    interner_add_number(&times->keys, record->wait);
    size_t position = interner_finish_key(&times->keys);

    return position == times->list.count ? LIST_PUSH(times->list) : &times->list.items[position];
}

/*
 * Samples are sparse, so by chance they may stand for more or less than the time that was measured,
 * and then they share all of it. If they fall short by over three standard deviations, the thread
 * was off its CPU for a reason that was not seen, and they get only the time that they stand for.
 */
static int64_t explained_by_samples(const struct host_time *time)
{
    if (time->samples == 0) {
        return 0;
    }
    double count = (double)time->samples;
    double most_ns = (double)time->sampled_ns / count * (count + 3 * sqrt(count) + 3);

    return (double)time->ns <= most_ns ? time->ns : time->sampled_ns;
}

static void gather_host_times(const struct recording *recording, struct host_times *times)
{
    FOR_EACH_RECORD (ref, recording, RECORD_GPU_IDLE) {
        const struct record_gpu_idle *record = recording_record(recording, ref);
        struct host_time *time = host_time_of(times, record);
        if (record->place == IDLE_BEFORE_CALL) {
            time->ns = amount_sum(time->ns, resolver_count(record->ns));
        } else if (record->place == IDLE_SAMPLED) {
            time->samples = amount_sum(time->samples, resolver_count(record->count));
            time->sampled_ns = amount_sum(time->sampled_ns, resolver_count(record->ns));
        }
    }
    for (size_t i = 0; i < times->list.count; i++) {
        struct host_time *time = &times->list.items[i];
        time->explained_ns = explained_by_samples(time);
        time->ns = amount_remainder(time->ns, time->explained_ns);
    }
}

static struct profile_gpu_idle item_of(const struct resolver *resolver,
                                       const struct record_gpu_idle *record, struct host_time *time)
{
    struct profile_gpu_idle idle = gpu_idle_unplaced(record->device, resolver_count(record->ns));

    idle.wait = resolver_position(resolver, record->wait);
    if (record->place == IDLE_BLOCKED || record->place == IDLE_SAMPLED) {
        const struct record_head *subject = recording_record(resolver->recording, record->subject);
        *(subject->type == RECORD_BLOCKING ? &idle.blocking : &idle.sample) =
            resolver_position(resolver, record->subject);
    } else {
        idle.call = resolver_position(resolver, record->call);
    }
    if (record->place == IDLE_SAMPLED) {
        idle.ns = amount_take_share(&time->explained_ns, &time->sampled_ns, idle.ns);
    } else if (record->place == IDLE_BEFORE_CALL) {
        idle.before_call = idle.call != MISSING;
        idle.ns = time->ns;
        time->ns = 0;
    }
    return idle;
}

void resolve_gpu_idle(struct resolver *resolver)
{
    struct host_times times = {0};

    /* Either there was no gap, or the recording is older than these records. */
    if (recording_next(resolver->recording, RECORD_GPU_IDLE, 0) == 0) {
        return;
    }
    gather_host_times(resolver->recording, &times);
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_GPU_IDLE) {
        const struct record_gpu_idle *record = recording_record(resolver->recording, ref);
        *LIST_PUSH(resolver->process->gpu_idle) =
            item_of(resolver, record, host_time_of(&times, record));
    }
    gpu_idle_finish(resolver->process);
    interner_free(&times.keys);
    free(times.list.items);
}
