#include "tools/render/memory_map/map_panels.h"

#include "tools/support/text.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_box(struct map_panels *all, struct map_panel wanted, struct map_box box)
{
    struct map_panel *panel = NULL;

    for (size_t i = all->panels.count; i-- > 0 && all->panels.items[i].process == wanted.process;) {
        struct map_panel *other = &all->panels.items[i];
        panel = other->gpu == wanted.gpu && other->is_on_host == wanted.is_on_host ? other : panel;
    }
    if (!panel) {
        panel = LIST_PUSH(all->panels);
        *panel = wanted;
    }
    box.address = box.address < INT64_MAX ? box.address : INT64_MAX - 1;
    box.bytes = amount_sum(box.address, box.bytes > 0 ? box.bytes : 1) - box.address;
    *LIST_PUSH(panel->boxes) = box;
}

static enum box_sort sort_of(const struct process *process, const struct profile_lifetime *lifetime)
{
    const char *kind = process->allocations.items[lifetime->allocation].kind;

    if (lifetime->end_ns == MISSING) {
        return BOX_NEVER_FREED;
    }
    if (text_equals(kind, "managed")) {
        return BOX_MANAGED;
    }
    return text_equals(kind, "pinned") ? BOX_PINNED : BOX_DEVICE;
}

static void add_process(struct map_panels *all, const struct process *process)
{
    const struct profile_mapping *mappings = process->mappings.items;
    struct map_panel panel = {.process = process, .gpu = MISSING};
    bool has_several_gpus = false;

    /* CUDA gives all of a process's devices one address space. */
    for (size_t i = 0; i < process->lifetimes.count; i++) {
        const struct profile_lifetime *lifetime = &process->lifetimes.items[i];
        add_box(all, panel,
                (struct map_box){sort_of(process, lifetime), lifetime->address, lifetime->bytes,
                                 lifetime->start_ns, lifetime->end_ns, .lifetime = lifetime});
    }
    for (size_t i = 0; i < process->mappings.count; i++) {
        has_several_gpus |= mappings[i].gpu != mappings[0].gpu && mappings[i].gpu != MISSING;
    }
    for (size_t i = 0; i < process->mappings.count; i++) {
        const struct profile_mapping *mapping = &mappings[i];
        panel.is_on_host =
            mapping->modelled || text_equals(process->mapping_basis, MAPPINGS_MODELLED);
        int64_t address = panel.is_on_host ? mapping->host : mapping->device;
        panel.gpu = has_several_gpus && !panel.is_on_host ? mapping->gpu : MISSING;
        if (address != MISSING) {
            add_box(all, panel,
                    (struct map_box){mapping->end_ns == MISSING ? BOX_NEVER_UNMAPPED : BOX_MAPPING,
                                     address, mapping->bytes, mapping->start_ns, mapping->end_ns,
                                     .mapping = mapping});
        }
    }
}

static void share_times(struct map_panels *all, size_t first_panel)
{
    int64_t first = INT64_MAX;
    int64_t last = 0;

    for (size_t i = first_panel; i < all->panels.count; i++) {
        for (size_t j = 0; j < all->panels.items[i].boxes.count; j++) {
            const struct map_box *box = &all->panels.items[i].boxes.items[j];
            first = box->start < first ? box->start : first;
            last = box->start > last ? box->start : last;
            last = box->end > last ? box->end : last;
        }
    }
    for (size_t i = first_panel; i < all->panels.count; i++) {
        all->panels.items[i].first_time = first;
        all->panels.items[i].last_time = last;
    }
}

struct map_panels map_panels_of(const struct profile *profile)
{
    struct map_panels all = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        size_t first_panel = all.panels.count;
        add_process(&all, &profile->processes.items[i]);
        share_times(&all, first_panel);
    }
    return all;
}

void map_panels_free(struct map_panels *panels)
{
    for (size_t i = 0; i < panels->panels.count; i++) {
        free(panels->panels.items[i].boxes.items);
    }
    free(panels->panels.items);
}

static const char *with_number(struct pool *pool, const char *text, const char *label,
                               int64_t number)
{
    return number == MISSING ? text : pool_format(pool, "%s, %s %" PRId64, text, label, number);
}

const char *map_panel_title(struct pool *pool, const struct map_panel *panel)
{
    const char *title = with_number(pool, panel->process->program, "pid", panel->process->pid);

    title = with_number(pool, title, "rank", panel->process->rank);
    return with_number(pool, title, "device", panel->gpu);
}

static const char *with_count(struct pool *pool, const char *list, int64_t count, const char *noun)
{
    const char *item =
        pool_format(pool, "%s %s%s", units_count(pool, count), noun, count == 1 ? "" : "s");

    return count > 0 ? text_join(pool, list, item) : list;
}

static int64_t allocations_made(const struct process *process)
{
    int64_t count = 0;

    for (size_t i = 0; i < process->allocations.count; i++) {
        const struct profile_allocation *allocation = &process->allocations.items[i];
        count = amount_sum(count, allocation->variable ? 0 : allocation->count);
    }
    return count;
}

static const char *unreleased_label(const struct process *process)
{
    return process->finished ? "never released" : "open when the record stops";
}

const char *map_panel_summary(struct pool *pool, const struct map_panel *panel)
{
    const struct process *process = panel->process;
    int64_t mappings = 0;
    int64_t unreleased = 0;

    for (size_t i = 0; i < panel->boxes.count; i++) {
        mappings += panel->boxes.items[i].mapping != NULL;
        unreleased += panel->boxes.items[i].end == MISSING;
    }
    int64_t allocations = (int64_t)panel->boxes.count - mappings;
    const char *text = with_count(pool, NULL, mappings, "mapping");
    if (mappings > 0 && process->mappings_made > (int64_t)process->mappings.count) {
        text = pool_format(pool, "%s (of the process's %s)", text,
                           units_count(pool, process->mappings_made));
    }
    text = with_count(pool, text, allocations, "allocation");
    if (allocations > 0 && allocations_made(process) > allocations) {
        text = pool_format(pool, "%s (of %s)", text, units_count(pool, allocations_made(process)));
    }
    const char *outcome =
        unreleased == 0
            ? "all released"
            : pool_format(pool, "%s %s", units_count(pool, unreleased), unreleased_label(process));
    return pool_format(pool, "%s, %s%s", text, outcome,
                       panel->is_on_host ? "; modelled from the clauses" : "");
}

static const char *place_of(struct pool *pool, const struct process *process, int64_t path)
{
    return path == MISSING ? "an unknown line" : units_place(pool, process_frame_of(process, path));
}

static const struct profile_allocation *allocation_of(const struct map_panel *panel,
                                                      const struct map_box *box)
{
    return &panel->process->allocations.items[box->lifetime->allocation];
}

static int64_t path_of(const struct map_panel *panel, const struct map_box *box)
{
    return box->mapping ? box->mapping->path : allocation_of(panel, box)->path;
}

const char *map_box_name(struct pool *pool, const struct map_panel *panel,
                         const struct map_box *box)
{
    const char *name = box->mapping ? box->mapping->name : allocation_of(panel, box)->variable;

    if (name) {
        return name;
    }
    return path_of(panel, box) == MISSING ? "unnamed"
                                          : place_of(pool, panel->process, path_of(panel, box));
}

static const char *moment(struct pool *pool, const struct process *process, int64_t time)
{
    return process->times_are_lines ? pool_format(pool, "log line %s", units_count(pool, time))
                                    : units_time(pool, time);
}

static const char *ending_of(struct pool *pool, const struct process *process,
                             const struct map_box *box)
{
    if (box->end == MISSING) {
        return unreleased_label(process);
    }
    const char *ending = pool_format(pool, "released at %s", moment(pool, process, box->end));
    if (box->mapping && box->mapping->end_path != MISSING) {
        return pool_format(pool, "%s by %s", ending,
                           place_of(pool, process, box->mapping->end_path));
    }
    return ending;
}

const char *map_box_description(struct pool *pool, const struct map_panel *panel,
                                const struct map_box *box)
{
    const struct process *process = panel->process;
    const struct profile_mapping *mapping = box->mapping;
    int64_t bytes = mapping ? mapping->bytes : box->lifetime->bytes;
    const char *kind = mapping ? "device" : allocation_of(panel, box)->kind;
    const char *addresses =
        panel->is_on_host ? NULL : pool_format(pool, "%s 0x%" PRIx64, kind, (uint64_t)box->address);

    if (mapping && mapping->host != MISSING) {
        addresses = text_join(pool, addresses,
                              pool_format(pool, "host 0x%" PRIx64, (uint64_t)mapping->host));
    }
    return pool_format(pool, "%s, %s\n%s\nmade at %s by %s\n%s", map_box_name(pool, panel, box),
                       bytes == MISSING ? "size n/a" : units_bytes(pool, bytes), addresses,
                       moment(pool, process, box->start),
                       place_of(pool, process, path_of(panel, box)), ending_of(pool, process, box));
}
