/* Where addresses and times fall in a panel of the memory map. */
#ifndef TOOLS_RENDER_MEMORY_MAP_MAP_AXES_H
#define TOOLS_RENDER_MEMORY_MAP_MAP_AXES_H

#include "tools/render/memory_map/map_panels.h"

enum {
    PLOT_WIDTH = 800,
    PLOT_HEIGHT = 360,
    FOLD_WIDTH = 12,
    MAX_STRETCHES = 10,
};

/* Addresses between two folds. Each has a scale of its own. */
struct stretch {
    int64_t start;
    int64_t end;
    /* How many different addresses its boxes start at. */
    int64_t starts;
    double x;
    double width;
};

struct map_axes {
    struct stretch stretches[MAX_STRETCHES];
    size_t stretch_count;
    /* In nanoseconds, or lines. The first is a multiple of the step. */
    double first_time;
    double last_time;
    double time_step;
};

/* Makes room for the further addresses too. */
struct map_axes map_axes_of(const struct map_panel *panel, const int64_t *addresses, size_t count);
/* From the plot's top left corner. A range must lie within one stretch, as every box does. */
double map_axes_x(const struct map_axes *axes, int64_t address);
double map_axes_y(const struct map_axes *axes, double time);

#endif
