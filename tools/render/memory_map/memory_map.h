/* A picture of device memory: address across, time up, a box for each mapping or allocation. */
#ifndef TOOLS_RENDER_MEMORY_MAP_MEMORY_MAP_H
#define TOOLS_RENDER_MEMORY_MAP_MEMORY_MAP_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* Addresses to point out. Zeroed is none. */
struct map_marks {
    LIST(int64_t) addresses;
};

/* Whether any process has a mapping or an allocation with an address. */
bool memory_map_has_boxes(const struct profile *profile);
/*
 * Writes one <svg> element, which is a file by itself and can stand in HTML: it has no script,
 * style sheet or id. Colours are attributes, so any rule for a class overrides them.
 */
void memory_map_draw(const struct profile *profile, const struct map_marks *marks, FILE *stream);

#endif
