#ifndef TOOLS_RENDER_MEMORY_MAP_SVG_TEXT_H
#define TOOLS_RENDER_MEMORY_MAP_SVG_TEXT_H

#include <stdio.h>

/* Writes UTF-8 as an element's content, where it cannot be markup. */
void svg_escape(const char *text, FILE *stream);
/* A <text> element. The attributes are ours, and written as they are. */
void svg_text(double x, double y, const char *attributes, const char *text, FILE *stream);
/* The same, turned anticlockwise about its anchor. */
void svg_turned_text(double x, double y, int degrees, const char *attributes, const char *text,
                     FILE *stream);

#endif
