#include "preload/runtimes/cuda/cupti/device_times.h"

#include "preload/runtimes/cuda/cupti/idle_records.h"
#include "preload/runtimes/cuda/cupti/paired_clocks.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/index.h"

#include <pthread.h>

static void charge_kernel(void *unused, uint32_t paging, const struct launch *launch,
                          struct paging_amounts amounts);
static void add_note(void *unused, const char *text);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct timeline timeline = {.kernels = {.charge = charge_kernel, .note = add_note},
                                   .on_gap = idle_records_charge_gap};
/* The latest start of any work so far, and what that was when the histories last moved on. */
static uint64_t latest_start_ns;
static uint64_t old_until_ns;
static struct index kernel_paging_records;
static struct record_gpu_times *times_records[TIMELINE_MAX_DEVICES];

static void charge_kernel(void *unused, uint32_t paging, const struct launch *launch,
                          struct paging_amounts amounts)
{
    const struct record_gpu_work *work = recording_at(launch->work);
    uint64_t first_start_ns = launch->start_ns == work->first_start_ns ? launch->start_ns : 0;
    struct index_key key = {(uint64_t)paging << 32 | launch->work, first_start_ns};
    record_ref known = index_find(&kernel_paging_records, key);
    struct record_kernel_paging *record =
        known ? recording_at(known) : recording_append(sizeof *record);

    (void)unused;
    if (record && !known) {
        record->paging = paging;
        record->work = launch->work;
        record->first_start_ns = first_start_ns;
        index_insert(&kernel_paging_records, key, recording_publish(record, RECORD_KERNEL_PAGING));
    }
    if (record) {
        paging_amounts_add(&record->amounts, amounts);
    }
}

static void add_note(void *unused, const char *text)
{
    (void)unused;
    note_add("%s", text);
}

static void store_times(uint16_t device)
{
    struct gpu_times times;

    if (!timeline_totals(&timeline, device, &times)) {
        return;
    }
    struct record_gpu_times *record = times_records[device];
    if (record) {
        record->times = times;
    } else if ((record = recording_append(sizeof *record)) != NULL) {
        record->device = device;
        record->times = times;
        recording_publish(record, RECORD_GPU_TIMES);
        times_records[device] = record;
    }
}

void device_times_pair_clocks(void)
{
    struct clock_pair pair = paired_clocks_read();
    uint64_t age_ns = (uint64_t)((double)(pair.ticks - recording->start_ticks) * pair.ns_per_tick);

    pthread_mutex_lock(&mutex);
    if (timeline.origin_ns == 0) {
        timeline.origin_ns = pair.gpu_ns - age_ns;
    }
    paired_clocks_add(pair);
    pthread_mutex_unlock(&mutex);
}

void device_times_add_work(const struct timed_work *items, size_t count)
{
    bool may_page = recording_has_flag(RECORDING_PAGING_COUNTED);

    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < count; i++) {
        const struct record_gpu_work *work = items[i].work;
        struct interval time = items[i].time;
        uint64_t submission = idle_records_submission(work->call, items[i].bookmark);
        if (work->kind == GPU_KERNEL) {
            const struct record_text *name = work->name ? recording_at(work->name) : NULL;
            struct timeline_kernel kernel = {
                .launch = {time.start_ns, time.end_ns, recording_ref_of(work), work->device},
                .name = name ? name->text : NULL,
                .submission = submission,
                .may_page = may_page,
            };
            timeline_add_kernel(&timeline, &kernel);
        } else {
            timeline_add_work(&timeline, work->device, time, submission);
        }
        latest_start_ns = time.start_ns > latest_start_ns ? time.start_ns : latest_start_ns;
        if (i + 1 == count || items[i + 1].work->device != work->device) {
            store_times(work->device);
        }
    }
    pthread_mutex_unlock(&mutex);
}

uint64_t device_times_add_paging(const struct timeline_paging *event)
{
    pthread_mutex_lock(&mutex);
    uint64_t ns = timeline_add_paging(&timeline, event);
    store_times(event->device);
    pthread_mutex_unlock(&mutex);
    return ns;
}

/*
 * A long kernel's record comes after those of other streams' work beside it, and then fills what
 * looked like gaps. So gaps stay open for as long as the histories allow.
 */
void device_times_charge_old_gaps(void)
{
    pthread_mutex_lock(&mutex);
    if (idle_records_histories_have_moved_on()) {
        timeline_close_gaps(&timeline, old_until_ns);
        old_until_ns = latest_start_ns;
    }
    pthread_mutex_unlock(&mutex);
}

void device_times_charge_all_gaps(void)
{
    pthread_mutex_lock(&mutex);
    timeline_close_gaps(&timeline, UINT64_MAX);
    pthread_mutex_unlock(&mutex);
}

void device_times_settle(void)
{
    pthread_mutex_lock(&mutex);
    running_kernels_settle(&timeline.kernels);
    pthread_mutex_unlock(&mutex);
}

void device_times_finish(void)
{
    pthread_mutex_lock(&mutex);
    running_kernels_finish(&timeline.kernels);
    pthread_mutex_unlock(&mutex);
}
