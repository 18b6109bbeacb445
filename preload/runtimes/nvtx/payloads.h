/* Finds a range's message in NVTX's payloads, whose layouts the program registers. Takes no lock.
 */
#ifndef PRELOAD_RUNTIMES_NVTX_PAYLOADS_H
#define PRELOAD_RUNTIMES_NVTX_PAYLOADS_H

#include "preload/runtimes/nvtx/interface.h"
#include "preload/runtimes/nvtx/names.h"

/* Returns the id by which payloads name the schema. */
uint64_t nvtx_payloads_register(const void *domain, const struct payload_schema *schema);

/* As NVTX prescribes, the last message wins, and the attributes' counts as the first. */
struct nvtx_message nvtx_payloads_message(const void *domain, const struct payload *payloads,
                                          size_t count, struct nvtx_message from_attributes);

#endif
