#include "preload/gpu/timeline.h"

#include <stdlib.h>

enum {
    /* Totals count as known while their doubt is within one part in so many of the span. */
    TOLERANCE = 1000
};

struct device_timeline {
    bool has_work;
    struct interval span;
    struct interval_set work;
    struct interval_set kernels;
    struct interval_set faults;
};

static uint16_t known_or_any(uint16_t device)
{
    return device < TIMELINE_MAX_DEVICES ? device : RECORDING_NO_DEVICE;
}

/* NULL when out of memory. */
static struct device_timeline *device_of(struct timeline *timeline, uint16_t device)
{
    struct device_timeline **place =
        &timeline->devices[device < TIMELINE_MAX_DEVICES ? device : TIMELINE_MAX_DEVICES];

    if (!*place) {
        *place = calloc(1, sizeof **place);
    }
    return *place;
}

void timeline_add_work(struct timeline *timeline, uint16_t device, struct interval time)
{
    struct device_timeline *gpu = device_of(timeline, device);

    if (gpu) {
        gpu->span = gpu->has_work ? interval_hull(gpu->span, time) : time;
        gpu->has_work = true;
        interval_set_add(&gpu->work, &time);
    }
}

void timeline_add_kernel(struct timeline *timeline, const struct launch *launch, bool may_page)
{
    struct device_timeline *gpu = device_of(timeline, launch->device);
    struct interval time = {launch->start_ns, launch->end_ns};

    timeline_add_work(timeline, launch->device, time);
    if (gpu) {
        interval_set_add(&gpu->kernels, &time);
    }
    if (may_page) {
        struct launch placed = *launch;
        /* A file that numbers no GPU has just one. */
        placed.device = launch->device < TIMELINE_MAX_DEVICES ? launch->device : 0;
        running_kernels_add_launch(&timeline->kernels, &placed);
    }
}

/*
 * A kernel's first fault is stamped before the kernel's start, but no kernel can end while its
 * fault is open. So a fault is placed by its last instant.
 */
static void place_fault(struct timeline *timeline, struct interval time, struct kernel_event *event)
{
    struct device_timeline *gpu = device_of(timeline, event->device);
    uint64_t last_ns = time.end_ns - (interval_ns(time) > 0);

    event->is_fault = true;
    event->instants = (struct interval){last_ns, last_ns};
    event->time = time;
    if (gpu) {
        event->amounts.ns = interval_set_add(&gpu->faults, &event->time);
    }
}

uint64_t timeline_add_paging(struct timeline *timeline, const struct timeline_paging *event)
{
    bool is_migration = paging_counter_is_migration(event->counter);
    bool is_fetched_by_fault = is_migration && event->counter != PAGING_D2H &&
                               (event->cause == CAUSE_FAULT || event->cause == CAUSE_SPECULATION);
    struct interval start = {event->time.start_ns, event->time.start_ns};
    struct kernel_event placed = {
        .paging = event->paging,
        .device = known_or_any(event->device),
        .needs_kernel = event->counter == PAGING_GPU_FAULT || is_fetched_by_fault,
        .instants = start,
        .time = start,
        .amounts = {1, event->value, interval_ns(event->time)},
    };

    if (event->counter == PAGING_GPU_FAULT) {
        place_fault(timeline, event->time, &placed);
    } else if (is_migration) {
        timeline_add_work(timeline, event->device, event->time);
    }
    /* The program asks for a prefetch, so it is no kernel's. */
    if (!is_migration || event->cause != CAUSE_PREFETCH) {
        running_kernels_add_event(&timeline->kernels, &placed);
    }
    return placed.amounts.ns;
}

static uint64_t covered_ns(const struct interval_set *set, uint64_t span_ns)
{
    return set->doubt_ns <= span_ns / TOLERANCE ? set->covered_ns : GPU_TIME_UNKNOWN;
}

bool timeline_totals(const struct timeline *timeline, uint16_t device, struct gpu_times *totals)
{
    const struct device_timeline *gpu =
        device < TIMELINE_MAX_DEVICES ? timeline->devices[device] : NULL;

    if (!gpu || !gpu->has_work) {
        return false;
    }
    totals->span_ns = interval_ns(gpu->span);
    totals->busy_ns = covered_ns(&gpu->work, totals->span_ns);
    totals->kernel_busy_ns = covered_ns(&gpu->kernels, totals->span_ns);
    return true;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i <= TIMELINE_MAX_DEVICES; i++) {
        struct device_timeline *gpu = timeline->devices[i];
        if (gpu) {
            interval_set_free(&gpu->work);
            interval_set_free(&gpu->kernels);
            interval_set_free(&gpu->faults);
            free(gpu);
            timeline->devices[i] = NULL;
        }
    }
    running_kernels_free(&timeline->kernels);
}
