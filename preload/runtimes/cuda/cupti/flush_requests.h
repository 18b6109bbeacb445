/*
 * What is remembered for late records is limited, so now and then they have to be fetched. Only an
 * API callback may do that, so others leave a request. Safe in any thread.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_FLUSH_REQUESTS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_FLUSH_REQUESTS_H

#include <stdbool.h>

void flush_request_make(void);
/* Whether there was one. */
bool flush_request_take(void);

#endif
