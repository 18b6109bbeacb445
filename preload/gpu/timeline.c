#include "preload/gpu/timeline.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Totals count as known while their doubt is within one part in so many of the span. */
    TOLERANCE = 1000
};

struct device_timeline {
    bool has_work;
    struct interval span;
    struct interval_set work;
    /* The end of the last gap that was handed over. */
    uint64_t closed_until_ns;
    struct interval_set kernels;
    /* Until a kernel of NCCL's comes, `kernels` serves for the other kernels too. */
    bool has_communicated;
    struct interval_set computing;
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

struct closing {
    struct timeline *timeline;
    uint16_t device;
};

static void hand_over(void *context, struct interval_gap gap)
{
    const struct closing *closing = context;
    struct timeline *timeline = closing->timeline;

    timeline->devices[closing->device]->closed_until_ns = gap.time.end_ns;
    timeline->on_gap(timeline->context, &(struct timeline_gap){closing->device, gap.time, gap.tag});
}

static void close_gaps_of(struct timeline *timeline, uint16_t device, uint64_t until_ns)
{
    const struct device_timeline *gpu =
        device < TIMELINE_MAX_DEVICES ? timeline->devices[device] : NULL;

    if (gpu && until_ns > gpu->closed_until_ns) {
        interval_set_visit_gaps(&gpu->work, (struct interval){gpu->closed_until_ns, until_ns},
                                hand_over, &(struct closing){timeline, device});
    }
}

void timeline_close_gaps(struct timeline *timeline, uint64_t until_ns)
{
    for (int device = 0; device < TIMELINE_MAX_DEVICES; device++) {
        close_gaps_of(timeline, (uint16_t)device, until_ns);
    }
}

void timeline_add_work(struct timeline *timeline, uint16_t device, struct interval time,
                       uint64_t submission)
{
    struct device_timeline *gpu = device_of(timeline, device);

    if (gpu) {
        gpu->span = gpu->has_work ? interval_hull(gpu->span, time) : time;
        gpu->has_work = true;
        close_gaps_of(timeline, device, interval_set_merge_horizon(&gpu->work));
        interval_set_add(&gpu->work, &time, submission);
    }
}

bool kernel_is_communication(const char *name)
{
    if (name && name[0] == '_' && name[1] == 'Z') {
        for (name += strlen("_Z"); *name >= '0' && *name <= '9'; name++) {
        }
    }
    return name && name[0] == 'n' && strncmp(name, "nccl", strlen("nccl")) == 0;
}

static void add_kernel_time(struct device_timeline *gpu, struct interval time, bool communicates)
{
    if (communicates && !gpu->has_communicated) {
        gpu->has_communicated = true;
        interval_set_copy(&gpu->computing, &gpu->kernels);
    }
    if (!communicates && gpu->has_communicated) {
        interval_set_add(&gpu->computing, &(struct interval){time.start_ns, time.end_ns}, 0);
    }
    interval_set_add(&gpu->kernels, &time, 0);
}

void timeline_add_kernel(struct timeline *timeline, const struct timeline_kernel *kernel)
{
    const struct launch *launch = &kernel->launch;
    struct device_timeline *gpu = device_of(timeline, launch->device);
    struct interval time = {launch->start_ns, launch->end_ns};

    timeline_add_work(timeline, launch->device, time, kernel->submission);
    if (gpu) {
        add_kernel_time(gpu, time, kernel_is_communication(kernel->name));
    }
    if (kernel->may_page) {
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
        event->amounts.ns = interval_set_add(&gpu->faults, &event->time, 0);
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
        timeline_add_work(timeline, event->device, event->time, TIMELINE_MIGRATION);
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
    totals->compute_busy_ns =
        covered_ns(gpu->has_communicated ? &gpu->computing : &gpu->kernels, totals->span_ns);
    totals->startup_ns = gpu->span.start_ns >= timeline->origin_ns
                             ? gpu->span.start_ns - timeline->origin_ns
                             : GPU_TIME_UNKNOWN;
    return true;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i <= TIMELINE_MAX_DEVICES; i++) {
        struct device_timeline *gpu = timeline->devices[i];
        if (gpu) {
            interval_set_free(&gpu->work);
            interval_set_free(&gpu->kernels);
            interval_set_free(&gpu->computing);
            interval_set_free(&gpu->faults);
            free(gpu);
            timeline->devices[i] = NULL;
        }
    }
    running_kernels_free(&timeline->kernels);
}
