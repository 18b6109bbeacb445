/* What we ask of the CUDA driver. We never load or start it, and never call it from a callback. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_DRIVER_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_DRIVER_H

#include <stdbool.h>

/* Writes which GPUs there are to the recording, once. False while the driver has not been started.
 */
bool driver_record_gpus(void);

/* The calling thread's, or NULL. */
void *driver_current_context(void);

void driver_remember_context(void *context);
void driver_forget_context(void *context);
/* Waits for all work in the remembered contexts, however long that takes. */
void driver_synchronise_contexts(void);

#endif
