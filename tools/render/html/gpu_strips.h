/* What each GPU did: in all, and where there is a trace, in a fixed number of slices of time. */
#ifndef TOOLS_RENDER_HTML_GPU_STRIPS_H
#define TOOLS_RENDER_HTML_GPU_STRIPS_H

#include "tools/support/json_stream.h"
#include "tools/table/table.h"

/* Adds the tables `gpu_strips`, `gpu_strip_parts` and `gpu_slices` to a page's data. */
void gpu_strips_add(struct json_stream *data, const struct profile *profile);

#endif
