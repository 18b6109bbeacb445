/* What nvprof called the GPU's events, which is what users and their scripts know. */
#ifndef TOOLS_RENDER_EXPORT_GPU_EVENT_NAMES_H
#define TOOLS_RENDER_EXPORT_GPU_EVENT_NAMES_H

#include "tools/profile/trace_reader.h"

const char *gpu_event_name(const struct traced_gpu_event *event);
/* The line that asked for the work, or that allocated the paged memory; NULL if it is not known. */
const char *gpu_event_place(struct pool *pool, const struct process *process,
                            const struct traced_gpu_event *event);

#endif
