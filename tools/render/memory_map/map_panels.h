/* What the memory map shows: the boxes of each process, or of each of its devices. */
#ifndef TOOLS_RENDER_MEMORY_MAP_MAP_PANELS_H
#define TOOLS_RENDER_MEMORY_MAP_MAP_PANELS_H

#include "tools/profile/profile.h"

/* In the order of drawing. */
enum box_sort {
    BOX_DEVICE,
    BOX_MANAGED,
    BOX_PINNED,
    BOX_NEVER_FREED,
    BOX_MAPPING,
    BOX_NEVER_UNMAPPED,
    BOX_SORT_COUNT,
};

struct map_box {
    enum box_sort sort;
    int64_t address;
    /* At least 1, and not beyond the last address. */
    int64_t bytes;
    int64_t start;
    /* Missing if it was never released. */
    int64_t end;
    /* One of the two. */
    const struct profile_mapping *mapping;
    const struct profile_lifetime *lifetime;
};

struct map_panel {
    const struct process *process;
    /* Missing unless the process has a panel for each device. */
    int64_t gpu;
    /* There was no device, so the mappings are at their host addresses. */
    bool is_on_host;
    /* Of the boxes in all of the process's panels, so that these can be compared. */
    int64_t first_time;
    int64_t last_time;
    LIST(struct map_box) boxes;
};

struct map_panels {
    LIST(struct map_panel) panels;
};

/* None is empty. */
struct map_panels map_panels_of(const struct profile *profile);
void map_panels_free(struct map_panels *panels);

const char *map_panel_title(struct pool *pool, const struct map_panel *panel);
/* How many there are, and how many were never released. */
const char *map_panel_summary(struct pool *pool, const struct map_panel *panel);
/* The variable, or else the line. */
const char *map_box_name(struct pool *pool, const struct map_panel *panel,
                         const struct map_box *box);
/* All that is known of it, on several lines. */
const char *map_box_description(struct pool *pool, const struct map_panel *panel,
                                const struct map_box *box);

#endif
