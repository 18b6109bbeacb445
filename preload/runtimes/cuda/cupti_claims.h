/* Notices when the program wants CUPTI for itself, which serves one client only. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_CLAIMS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_CLAIMS_H

/* `give_way` runs once, before the program's first call that needs CUPTI to itself. */
void cupti_claims_start(void (*give_way)(void));

#endif
