/*
 * The OpenACC profiling interface, for the runtimes that the wrappers cannot see: NVIDIA's, Cray's
 * and a statically linked libgomp.
 */
#ifndef PRELOAD_RUNTIMES_OPENACC_ACC_PROF_H
#define PRELOAD_RUNTIMES_OPENACC_ACC_PROF_H

#include "preload/runtimes/openacc/acc_prof_interface.h"

/* Gives the runtime our callbacks, unless it has them already. */
void acc_prof_register_with(prof_register *add);

#endif
