/* How the driver comes to start CUPTI for us. */
#ifndef PRELOAD_CUDA_INJECTION_H
#define PRELOAD_CUDA_INJECTION_H

/* Our constructor calls it, but another library's may use CUDA before that. Keeps errno. */
void injection_offer(void);

#endif
