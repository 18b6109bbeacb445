/* From the names in NVIDIA's files to those of a live run. Results live in the pool. */
#ifndef TOOLS_IMPORT_NVIDIA_NAMES_H
#define TOOLS_IMPORT_NVIDIA_NAMES_H

#include "tools/support/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Takes a symbol, or a signature as NVIDIA's demanglers spell it. */
const char *nvidia_kernel_name(struct pool *pool, const char *name);
/* "cudaMemcpy" for "cudaMemcpy_ptds_v7000". */
const char *nvidia_api_name(struct pool *pool, const char *name);
/* By CUPTI's callback id. A rare call is named by that number. */
const char *nvidia_api_name_of_id(struct pool *pool, bool is_driver, int64_t id);

#endif
