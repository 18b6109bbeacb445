/* Draws the memory map's boxes and texts. */
#ifndef TOOLS_RENDER_MEMORY_MAP_MAP_BOXES_H
#define TOOLS_RENDER_MEMORY_MAP_MAP_BOXES_H

#include "tools/render/memory_map/map_axes.h"
#include "tools/render/memory_map/memory_map.h"

#include <stdio.h>

#define MARK_COLOUR "#b45f00"

struct box_style {
    const char *classes;
    const char *legend;
    const char *fill;
    const char *stroke;
};

extern const struct box_style box_styles[BOX_SORT_COUNT];

/* Returns whether there were so many that neighbours had to share a rectangle. */
bool map_boxes_draw(const struct map_panel *panel, const struct map_axes *axes,
                    const struct map_marks *marks, FILE *stream);

/* Writes UTF-8 as an element's content, where it cannot be markup. */
void svg_escape(const char *text, FILE *stream);
/* A <text> element. The attributes are ours, and written as they are. */
void svg_text(double x, double y, const char *attributes, const char *text, FILE *stream);
/* The same, turned anticlockwise about its anchor. */
void svg_turned_text(double x, double y, int degrees, const char *attributes, const char *text,
                     FILE *stream);

#endif
