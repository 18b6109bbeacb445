/* Completes a process's list of GPU idle time, for a recording or an imported timeline. */
#ifndef TOOLS_PROFILE_GPU_IDLE_H
#define TOOLS_PROFILE_GPU_IDLE_H

#include "tools/profile/profile.h"

/* An item that refers to nothing. */
struct profile_gpu_idle gpu_idle_unplaced(int64_t device, int64_t ns);
/* Makes each GPU's items add up to its span less its busy time, and joins those that are alike. */
void gpu_idle_finish(struct process *process);

#endif
