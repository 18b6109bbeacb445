#include "preload/runtimes/cuda/memory/paging.h"

#include "preload/runtimes/cuda/cupti/capture_windows.h"
#include "preload/runtimes/cuda/cupti/device_times.h"
#include "preload/runtimes/cuda/cupti/flush_requests.h"
#include "preload/runtimes/cuda/memory/managed_ranges.h"
#include "preload/runtimes/cuda/memory/page_sharing.h"
#include "preload/thread/call_tree.h"

#include <pthread.h>

enum {
    /* Also bounds how many holders of one address a search passes on its way back in time. */
    FLUSH_EVERY_ENDED_RANGES = 1024,
    MAX_STRAYS = 1 << 15,
    BATCH_EVENTS = 16,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t (*_Atomic clock_ns)(void);
static uint64_t ended_ranges;
static struct index paging_records;
static struct index instructions;

/* Charging several at once lets their cache misses overlap. */
static struct paging_event batch[BATCH_EVENTS];
static size_t batch_count;

/* Events in no known range. A __managed__ variable is told by a record, which may yet come. */
static struct paging_event *strays;
static size_t stray_count;
static bool has_new_variable;

void paging_start(uint64_t (*now_ns)(void))
{
    clock_ns = now_ns;
    recording_set_flag(RECORDING_PAGING_COUNTED);
}

uint32_t paging_begin_range(const struct record_allocation *site, uint64_t address, uint64_t bytes)
{
    uint64_t (*now_ns)(void) = clock_ns;

    if (!now_ns) {
        return 0;
    }
    uint64_t start_ns = site->name ? 0 : now_ns();

    pthread_mutex_lock(&mutex);
    uint32_t range = managed_ranges_begin(recording_ref_of(site), address, bytes, start_ns);
    has_new_variable |= site->name != 0;
    pthread_mutex_unlock(&mutex);
    return range;
}

void paging_end_range(uint32_t range)
{
    uint64_t (*now_ns)(void) = clock_ns;

    if (!now_ns) {
        return;
    }
    uint64_t end_ns = now_ns();

    pthread_mutex_lock(&mutex);
    managed_ranges_end(range, end_ns);
    if (++ended_ranges % FLUSH_EVERY_ENDED_RANGES == 0) {
        flush_request_make();
    }
    pthread_mutex_unlock(&mutex);
}

static struct record_paging *find_record(const struct record_paging *wanted, uint64_t sharing)
{
    uint32_t sort =
        (uint32_t)wanted->counter << 16 | (uint32_t)wanted->cause << 8 | wanted->repeats;
    struct index_key key = {((uint64_t)wanted->allocation << 32 | wanted->frame) ^ sharing,
                            (uint64_t)wanted->device << 32 | sort};
    record_ref known = index_find(&paging_records, key);

    if (known) {
        return recording_at(known);
    }
    struct record_paging *record = recording_append(sizeof *record);
    if (record) {
        record->allocation = wanted->allocation;
        record->frame = wanted->frame;
        record->counter = wanted->counter;
        record->cause = wanted->cause;
        record->repeats = wanted->repeats;
        record->device = wanted->device;
        record->min_value = UINT64_MAX;
        index_insert(&paging_records, key, recording_publish(record, RECORD_PAGING));
    }
    return record;
}

static uint8_t mark_trip(const struct paging_event *event, uint32_t range, enum page_mark once,
                         enum page_mark twice)
{
    if (!managed_ranges_has_mark(range, once, event->address)) {
        managed_ranges_mark(range, once, event->address, event->value);
        return 0;
    }
    bool is_third = managed_ranges_has_mark(range, twice, event->address);
    managed_ranges_mark(range, twice, event->address, event->value);
    return is_third ? 2 : 1;
}

/* Returns what record_paging calls repeats. */
static uint8_t mark_pages(const struct paging_event *event, uint32_t range)
{
    if (event->counter == PAGING_H2D || event->counter == PAGING_D2D) {
        return mark_trip(event, range, PAGE_WENT_TO_GPU, PAGE_WENT_TO_GPU_TWICE);
    }
    if (event->counter == PAGING_D2H && event->cause != CAUSE_EVICTION) {
        return mark_trip(event, range, PAGE_WENT_TO_HOST, PAGE_WENT_TO_HOST_TWICE);
    }
    if (event->counter != PAGING_CPU_FAULT ||
        !managed_ranges_has_mark(range, PAGE_WENT_TO_GPU, event->address)) {
        return 0;
    }
    bool was_called_back = managed_ranges_has_mark(range, PAGE_WAS_CALLED_BACK, event->address);
    managed_ranges_mark(range, PAGE_WAS_CALLED_BACK, event->address, 0);
    return was_called_back;
}

static struct record_paging classify(const struct paging_event *event, uint32_t range)
{
    struct record_paging sort = {
        .counter = (uint8_t)event->counter,
        .cause = (uint8_t)event->cause,
        .device = event->device,
    };

    if (event->counter == PAGING_CPU_FAULT) {
        sort.frame = call_tree_add_instruction(&instructions, event->value);
    }
    sort.repeats = range != 0 ? mark_pages(event, range) : 0;
    return sort;
}

static void trace(const struct record_paging *record, const struct paging_event *event)
{
    static struct trace_stream stream;
    struct trace_paging entry = {
        .paging = recording_ref_of(record),
        .start_ns = event->start_ns,
        .end_ns = event->end_ns,
        .value = event->value,
        .address = event->address,
    };

    trace_file_append(&stream, TRACE_PAGING, &entry, sizeof entry);
}

/* `range` holds the event's address, or is 0. Others may lie in the rest of its pages. */
static void charge(const struct paging_event *event, uint32_t range)
{
    struct page_sharers sharers;
    bool has_size = paging_counter_is_migration(event->counter) ||
                    event->counter == PAGING_GPU_THRASHING ||
                    event->counter == PAGING_CPU_THRASHING || event->counter == PAGING_REMOTE_MAP;

    page_sharing_find(&sharers, range, event->address, has_size ? event->value : 0,
                      event->start_ns);
    struct record_paging sort = classify(event, range);
    sort.allocation = sharers.count > 0 ? sharers.items[0].site : 0;
    struct record_paging *record = find_record(&sort, page_sharing_key(&sharers));
    uint64_t value = event->counter == PAGING_CPU_FAULT ? 0 : event->value;

    if (!record) {
        __atomic_fetch_add(&recording->gpu_dropped_records, 1, __ATOMIC_RELAXED);
        return;
    }
    page_sharing_record(&sharers, recording_ref_of(record));
    record->amounts.count++;
    record->amounts.value += value;
    record->min_value = value < record->min_value ? value : record->min_value;
    record->max_value = value > record->max_value ? value : record->max_value;
    if (event->start_ns == 0 || event->end_ns < event->start_ns) {
        record->untimed++;
        return;
    }
    record->amounts.ns += event->end_ns - event->start_ns;
    record->elapsed_ns += device_times_add_paging(&(struct timeline_paging){
        .paging = recording_ref_of(record),
        .device = event->device,
        .counter = event->counter,
        .cause = event->cause,
        .time = {event->start_ns, event->end_ns},
        .value = value,
    });
    if (trace_is_on()) {
        trace(record, event);
    }
}

static void charge_strays(bool give_up)
{
    size_t kept = 0;

    for (size_t i = 0; i < stray_count; i++) {
        uint32_t range = managed_ranges_find(strays[i].address, strays[i].start_ns);
        if (range != 0 || give_up) {
            charge(&strays[i], range);
        } else {
            strays[kept++] = strays[i];
        }
    }
    stray_count = kept;
    has_new_variable = false;
}

static void hold_stray(const struct paging_event *event)
{
    if (!strays) {
        strays = system_allocate(MAX_STRAYS * sizeof *strays);
    }
    if (!strays) {
        charge(event, 0);
        return;
    }
    if (stray_count == 0) {
        flush_request_make();
    }
    strays[stray_count++] = *event;
    if (stray_count == MAX_STRAYS) {
        charge_strays(true);
    }
}

static void charge_batch(void)
{
    uint32_t ranges[BATCH_EVENTS];
    size_t count = batch_count;

    for (size_t i = 0; i < count; i++) {
        ranges[i] = managed_ranges_find(batch[i].address, batch[i].start_ns);
        managed_ranges_prefetch_marks(ranges[i], batch[i].address);
    }
    for (size_t i = 0; i < count; i++) {
        if (ranges[i] != 0) {
            charge(&batch[i], ranges[i]);
        } else {
            hold_stray(&batch[i]);
        }
    }
    batch_count = 0;
}

void paging_add(const struct paging_event *event)
{
    if (!clock_ns) {
        return;
    }
    if (!recording_has_flag(RECORDING_PAGING_SEEN)) {
        recording_set_flag(RECORDING_PAGING_SEEN);
        /* More may come at any time, until the last flush. */
        recording_clear_flag(RECORDING_GPU_FLUSHED);
    }
    if (!capture_windows_cover(event->start_ns)) {
        return;
    }
    pthread_mutex_lock(&mutex);
    managed_ranges_prefetch(event->address);
    batch[batch_count++] = *event;
    if (batch_count == BATCH_EVENTS) {
        charge_batch();
    }
    pthread_mutex_unlock(&mutex);
}

void paging_settle(void)
{
    pthread_mutex_lock(&mutex);
    charge_batch();
    if (has_new_variable) {
        charge_strays(false);
    }
    pthread_mutex_unlock(&mutex);
}

void paging_finish(void)
{
    pthread_mutex_lock(&mutex);
    charge_batch();
    charge_strays(true);
    pthread_mutex_unlock(&mutex);
    device_times_finish();
}

void paging_stop(void)
{
    atomic_store(&clock_ns, NULL);
}

void paging_forget(void)
{
    paging_stop();
    batch_count = 0;
}
