/*
 * CUPTI's profiler host API, which schedules Perfworks metrics and works out their values. It needs
 * no GPU, and the tool uses it too. Results are CUptiResult values; 0 is success.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_HOST_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __has_include(<cupti_range_profiler.h>) && __has_include(<cuda.h>)
#define HAVE_RANGE_PROFILER 1
#else
#define HAVE_RANGE_PROFILER 0
#endif

#define CUPTI_TOO_OLD                                                                              \
    "this CUPTI has no Range Profiler; set PROFSHIM_CUPTI_LIB to one of CUDA 12.6 Update 2 or "    \
    "later"
#define BUILT_WITHOUT_RANGE_PROFILER                                                               \
    "profshim was built without CUPTI's Range Profiler; rebuild with `make CUDA_HOME=...` and "    \
    "CUDA 12.6 Update 2 or later"

/*
 * CUPTI's parameter structures grow, and a library refuses a size from a newer header. So we give
 * the size that a structure had in CUDA 12.6, which every later library accepts, and not its macro.
 */
#define SIZE_THROUGH(type, last_member)                                                            \
    (offsetof(type, last_member) + sizeof(__typeof__(((type *)0)->last_member)))

struct metric_chip {
    const char *name;
    /* Which counters one device offers; NULL for all that the chip has. */
    const uint8_t *availability;
    /* Whether that covers the counters of the whole device, as it can from CUDA 13.1. */
    bool lists_device_counters;
};

struct metric_names {
    const char **items;
    size_t count;
};

/* Zeroed is empty. */
struct metric_config {
    struct CUpti_Profiler_Host_Object *host;
    /* Borrowed. */
    struct metric_names names;
    uint8_t *image;
    size_t image_bytes;
    size_t passes;
};

/* Whether a name or formula has counters of PCIe, NVLink or C2C, which belong to no context. */
bool metric_host_is_device_level(const char *formula);

/* Call first. Returns NULL, or the cause and remedy of a failure. */
const char *metric_host_bind(void *cupti_handle);

/* Leaves it empty on failure. */
int metric_config_create(struct metric_config *config, struct metric_chip chip,
                         struct metric_names names);
void metric_config_destroy(struct metric_config *config);
/* Gives one value for each name, from the first range of a counter data image. */
int metric_config_evaluate(const struct metric_config *config, const uint8_t *data,
                           size_t data_bytes, double *values);

/* 0 if CUPTI refuses the chip, one of the names, or their combination. */
size_t metric_host_passes(struct metric_chip chip, struct metric_names names);

#endif
