/* The columns of GPU hardware metrics, which are worked out from each row's summed inputs. */
#ifndef TOOLS_ANALYZE_KERNELS_METRICS_H
#define TOOLS_ANALYZE_KERNELS_METRICS_H

#include "tools/table/table.h"

/* Zeroed is empty. */
struct kernel_metrics {
    LIST(struct placed_measurement) measurements;
    struct pool pool;
};

void kernel_metrics_add_columns(struct table *table, const struct profile *profile);
void kernel_metrics_add(struct kernel_metrics *metrics, const struct process *process,
                        size_t measurement, size_t row);
/* Fills the columns, and frees `metrics`. The given column has each row's launches. */
void kernel_metrics_finish(struct kernel_metrics *metrics, struct table *table,
                           size_t calls_column);

#endif
