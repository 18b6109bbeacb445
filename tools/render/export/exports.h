/* Formats for other tools. Each is defined in the file of its name. */
#ifndef TOOLS_RENDER_EXPORT_EXPORTS_H
#define TOOLS_RENDER_EXPORT_EXPORTS_H

#include "tools/profile/trace_reader.h"
#include "tools/table/table.h"

#include <stdio.h>

enum folded_weight {
    WEIGHT_CPU,
    WEIGHT_API,
    WEIGHT_GPU,
};

void export_perfetto(const struct trace *traces, size_t count, FILE *stream);
void export_gpu_trace(const struct trace *traces, size_t count, FILE *stream);

/* A `stack` and its `weight_ns` in each row. */
struct table folded_table(const struct profile *profile, enum folded_weight weight);
/* Whether any stack has that weight. */
bool folded_has_weight(const struct profile *profile, enum folded_weight weight);
void export_folded(const struct profile *profile, enum folded_weight weight, FILE *stream);

/* A JSON object with every table under its name, and the notes. */
void export_all_tables(const struct profile *profile, FILE *stream);

#endif
