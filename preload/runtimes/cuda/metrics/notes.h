/* What the user is told about GPU metrics. Each text is said once, however many GPUs give cause. */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_NOTES_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_NOTES_H

#include "preload/state/notes.h"

#include <stddef.h>

#define METRICS_ARE_OFF "GPU metrics are n/a: "

PRINTF_LIKE void metric_warn(const char *format, ...);
/* Gives the cause and remedy of a CUptiResult other than success. */
void metric_warn_of_result(const char *step, int result);
/* Says how measuring in so many passes distorts the rest of the report. */
void metric_note_passes(size_t passes);

#endif
