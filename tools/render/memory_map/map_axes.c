#include "tools/render/memory_map/map_axes.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Anything less is padding. */
    MIN_FOLDED_BYTES = 4096,
    MIN_STRETCH_WIDTH = 56,
    MAX_TIME_STEPS = 8,
};

struct range {
    int64_t start;
    int64_t end;
    /* How many different addresses its boxes start at. */
    int64_t starts;
    bool follows_fold;
};

static int by_start(const void *one, const void *other)
{
    int64_t first = ((const struct range *)one)->start;
    int64_t second = ((const struct range *)other)->start;

    return (first > second) - (first < second);
}

/* Sorts them and joins those that touch. Returns how many are left. */
static size_t join(struct range *ranges, size_t count)
{
    size_t last = 0;

    qsort(ranges, count, sizeof *ranges, by_start);
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].start <= ranges[last].end) {
            ranges[last].starts += ranges[i].start != ranges[i - 1].start;
            ranges[last].end = amount_larger(ranges[last].end, ranges[i].end);
        } else {
            ranges[++last] = ranges[i];
        }
    }
    return last + 1;
}

static size_t next_fold(const struct range *ranges, size_t count, size_t first)
{
    size_t next = first + 1;

    while (next < count && !ranges[next].follows_fold) {
        next++;
    }
    return next;
}

/* A gap is worth a fold if it wastes much of its stretch, or sets off a part too small to see. */
static bool fold_widest_gap(struct range *ranges, size_t count)
{
    int64_t widest = MIN_FOLDED_BYTES - 1;
    size_t chosen = 0;

    for (size_t first = 0, next = 0; first < count; first = next) {
        next = next_fold(ranges, count, first);
        int64_t span = ranges[next - 1].end - ranges[first].start;
        for (size_t i = first + 1; i < next; i++) {
            int64_t gap = ranges[i].start - ranges[i - 1].end;
            int64_t left = ranges[i - 1].end - ranges[first].start;
            int64_t right = ranges[next - 1].end - ranges[i].start;
            int64_t smaller = left < right ? left : right;
            bool sets_off_speck = smaller < span / 100 && gap > smaller && count <= MAX_STRETCHES;
            if (gap > widest && (gap > span / 8 || sets_off_speck)) {
                widest = gap;
                chosen = i;
            }
        }
    }
    ranges[chosen].follows_fold = true;
    return chosen > 0;
}

/* Half of the spare width goes by size, and half by how many things lie side by side. */
static void share_width(struct map_axes *axes)
{
    double count = (double)axes->stretch_count;
    double spare = PLOT_WIDTH - FOLD_WIDTH * (count - 1) - MIN_STRETCH_WIDTH * count;
    double sizes = 0;
    double details = 0;
    double x = 0;

    for (size_t i = 0; i < axes->stretch_count; i++) {
        sizes += sqrt((double)(axes->stretches[i].end - axes->stretches[i].start));
        details += sqrt((double)axes->stretches[i].starts);
    }
    for (size_t i = 0; i < axes->stretch_count; i++) {
        struct stretch *stretch = &axes->stretches[i];
        double by_size = sqrt((double)(stretch->end - stretch->start)) / sizes;
        double by_detail = sqrt((double)stretch->starts) / details;
        stretch->x = x;
        stretch->width = MIN_STRETCH_WIDTH + spare * (by_size + by_detail) / 2;
        x += stretch->width + FOLD_WIDTH;
    }
}

static void lay_out_addresses(struct map_axes *axes, const struct map_panel *panel,
                              const int64_t *addresses, size_t address_count)
{
    struct range *ranges = memory_allocate(panel->boxes.count + address_count, sizeof *ranges);
    size_t count = 0;

    for (size_t i = 0; i < panel->boxes.count; i++) {
        const struct map_box *box = &panel->boxes.items[i];
        ranges[count++] = (struct range){box->address, box->address + box->bytes, 1, false};
    }
    for (size_t i = 0; i < address_count; i++) {
        int64_t end = amount_sum(addresses[i], 1);
        ranges[count++] = (struct range){end - 1, end, 1, false};
    }
    count = join(ranges, count);
    for (int folds = 1; folds < MAX_STRETCHES && fold_widest_gap(ranges, count); folds++) {
    }
    for (size_t first = 0, next = 0; first < count; first = next) {
        next = next_fold(ranges, count, first);
        struct stretch *stretch = &axes->stretches[axes->stretch_count++];
        *stretch = (struct stretch){.start = ranges[first].start, .end = ranges[next - 1].end};
        for (size_t i = first; i < next; i++) {
            stretch->starts += ranges[i].starts;
        }
    }
    share_width(axes);
    free(ranges);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double span)
{
    double power = pow(10, floor(log10(fmax(span / MAX_TIME_STEPS, 1))));

    if (span <= MAX_TIME_STEPS * power) {
        return power;
    }
    if (span <= MAX_TIME_STEPS * 2 * power) {
        return 2 * power;
    }
    return span <= MAX_TIME_STEPS * 5 * power ? 5 * power : 10 * power;
}

/* The time before the first box and after the last, often most of the run, is left out. */
static void lay_out_times(struct map_axes *axes, const struct map_panel *panel)
{
    double first = (double)panel->first_time;
    double last = (double)panel->last_time;

    if (last == first) {
        last = fmax((double)panel->process->wall_ns, first * 1.25 + 1);
    }
    axes->time_step = round_step(last - first);
    axes->first_time = floor(first / axes->time_step) * axes->time_step;
    /* What was never released rises above the rest. */
    axes->last_time = last + (last - axes->first_time) / 20;
}

struct map_axes map_axes_of(const struct map_panel *panel, const int64_t *addresses, size_t count)
{
    struct map_axes axes = {0};

    lay_out_addresses(&axes, panel, addresses, count);
    lay_out_times(&axes, panel);
    return axes;
}

double map_axes_x(const struct map_axes *axes, int64_t address)
{
    const struct stretch *stretch = axes->stretches;

    while (address > stretch->end && stretch + 1 < axes->stretches + axes->stretch_count) {
        stretch++;
    }
    return stretch->x + stretch->width * (double)(address - stretch->start) /
                            (double)(stretch->end - stretch->start);
}

double map_axes_y(const struct map_axes *axes, double time)
{
    return PLOT_HEIGHT * (axes->last_time - time) / (axes->last_time - axes->first_time);
}
