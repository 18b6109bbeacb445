#include "tools/render/screen/labels.h"

#include "tools/analyze/kernels/names.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"
#include "tools/table/units.h"

#include <string.h>

enum {
    MAX_FULL_NAME = 32
};

/* Template arguments would crowd out the rest of a long name. The tables have them. */
static const char *brief(struct pool *pool, const char *name)
{
    return name && strlen(name) > MAX_FULL_NAME ? name_without_template_arguments(pool, name)
                                                : name;
}

const char *function_label(struct pool *pool, struct row row)
{
    return brief(pool, text_in(row, "function"));
}

const char *kernel_label(struct pool *pool, struct row row)
{
    const char *short_name = optional_text_in(row, "short_name");
    const char *kernel = text_in(row, "kernel");

    if (!kernel) {
        return "n/a";
    }
    if (short_name) {
        return short_name;
    }
    /* A comparison's table has only the whole names. */
    const struct kernel_name *name = kernel_names_of_rows(pool, row.table);
    while (!text_equals(name->kernel, kernel)) {
        name++;
    }
    return name->short_name;
}

const char *kernel_group_label(struct pool *pool, struct row row)
{
    int64_t kernels = cell_number(cell_in(row, "kernels"));

    if (!text_in(row, "group")) {
        return "n/a";
    }
    return kernels > 1 ? pool_format(pool, "%s  (%s kernels)", text_in(row, "group"),
                                     units_count(pool, kernels))
                       : text_in(row, "short_name");
}

const char *frame_label(struct pool *pool, const struct profile_frame *frame)
{
    struct profile_frame site = *frame;

    site.function = brief(pool, frame->function);
    return site.function ? units_place(pool, &site) : UNKNOWN_CALL;
}

const char *bound_label(struct pool *pool, struct row row)
{
    const char *bound = text_in(row, "bound");

    if (!bound || text_equals(bound, "launch")) {
        return bound ? bound : "-";
    }
    return pool_format(pool, "%s %.0f%%", bound,
                       cell_in(row, pool_format(pool, "%s_pct", bound)).real);
}

const char *occupancy_label(struct pool *pool, struct row row)
{
    const char *limit = text_in(row, "occupancy_limit");
    double pct = cell_in(row, "occupancy_pct").real;
    struct cell waves = cell_in(row, "waves");

    if (!limit) {
        return "-";
    }
    /* The table's figure is for a grid that fills the GPU. */
    if (waves.state == CELL_VALUE && waves.real < 1) {
        pct *= waves.real;
        limit = "grid";
    }
    return pct < 50 ? pool_format(pool, "%.0f%% (%s)", pct, limit)
                    : pool_format(pool, "%.0f%%", pct);
}

const char *grid_label(struct pool *pool, struct row row)
{
    int64_t blocks = cell_amount(cell_in(row, "typical_blocks"));
    int64_t threads = cell_amount(cell_in(row, "typical_block_threads"));

    return blocks == MISSING || threads == MISSING
               ? "-"
               : pool_format(pool, "%s x %s", units_count(pool, blocks),
                             units_count(pool, threads));
}

const char *place_label(struct pool *pool, struct row row)
{
    struct profile_frame site = {
        .function = text_in(row, "function"),
        .file = text_in(row, "file"),
        .line = cell_amount(cell_in(row, "line")),
        .offset = cell_amount(cell_in(row, "offset")),
    };
    const char *place = frame_label(pool, &site);
    int64_t others = cell_number(optional_cell_in(row, "sites")) - 1;

    return others > 0 ? pool_format(pool, "%s +%s", place, units_count(pool, others)) : place;
}

const char *site_label(struct pool *pool, struct row row)
{
    const char *place = place_label(pool, row);
    bool has_line = text_in(row, "file") && cell_in(row, "line").state == CELL_VALUE;

    return has_line ? pool_format(pool, "%s  %s", function_label(pool, row), place) : place;
}

const char *callee_label(struct pool *pool, struct row row)
{
    const char *callee = text_in(row, "mostly_in");

    return callee ? brief(pool, callee) : "-";
}

const char *api_label(struct pool *pool, struct row row)
{
    const char *api = text_in(row, "api");
    const char *kernel = text_in(row, "kernel");
    const char *via = text_in(row, "via");

    if (via) {
        return pool_format(pool, "%s > %s", via, api);
    }
    if (kernel && !text_equals(kernel, TABLE_SEVERAL) && text_contains(api, "Kernel")) {
        return pool_format(pool, "launch %s", kernel_brief_name(pool, kernel));
    }
    return api;
}

const char *direction_label(struct pool *pool, struct row row)
{
    const char *direction = text_in(row, "direction");
    const char *cause = text_in(row, "cause");
    const char *way = "direction n/a";

    if (text_equals(direction, "h2d")) {
        way = "host to GPU";
    } else if (text_equals(direction, "d2h")) {
        way = "GPU to host";
    } else if (text_equals(direction, "d2d") && text_equals(cause, "copy")) {
        /* Not "within a GPU": older files and untraced runs have copies between two here too. */
        way = "device to device";
    } else if (text_equals(direction, "d2d") || text_equals(direction, "peer")) {
        way = "between GPUs";
    }
    return pool_format(pool, "%s, %s", cause ? cause : "migration", way);
}

/* Ranks with a GPU each may all know theirs as number 0. */
static bool has_ambiguous_number(struct row row)
{
    for (size_t i = 0; i < row.table->rows.count; i++) {
        struct row other = {row.table, row.table->rows.items[i]};
        if (cell_amount(cell_in(other, "device")) == cell_amount(cell_in(row, "device")) &&
            !text_equals(text_in(other, "bus_id"), text_in(row, "bus_id"))) {
            return true;
        }
    }
    return false;
}

const char *gpu_number_label(struct pool *pool, struct row row)
{
    struct cell device = cell_in(row, "device");
    const char *bus_id = text_in(row, "bus_id");

    if (device.state != CELL_VALUE) {
        return "-";
    }
    return bus_id && has_ambiguous_number(row) ? bus_id : units_count(pool, device.number);
}

const char *paging_event_label(struct pool *pool, struct row row)
{
    static const char *const names[][2] = {
        {"gpu-fault", "GPU fault groups"},        {"cpu-fault", "CPU faults"},
        {"gpu-thrashing", "thrashing, GPU side"}, {"cpu-thrashing", "thrashing, CPU side"},
        {"gpu-throttling", "GPU throttled"},      {"cpu-throttling", "CPU throttled"},
        {"page-thrashing", "thrashing"},          {"page-throttling", "throttling"},
        {"remote-map", "remote mappings"},
    };
    const char *name = text_in(row, "event");
    struct cell device = cell_in(row, "device");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        name = text_equals(name, names[i][0]) ? names[i][1] : name;
    }
    return device.state == CELL_VALUE
               ? pool_format(pool, "%s, GPU %s", name, gpu_number_label(pool, row))
               : name;
}
