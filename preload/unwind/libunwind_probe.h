/*
 * The rule finder for x86-64. It has libunwind step a frame of made-up registers, and watches what
 * that computes and loads. Used through its remote interface like this, libunwind never takes the
 * loader's lock, reads the real stack or touches a file descriptor.
 */
#ifndef PRELOAD_UNWIND_LIBUNWIND_PROBE_H
#define PRELOAD_UNWIND_LIBUNWIND_PROBE_H

#include "preload/support/system.h"

/* Whether the calling thread is inside libunwind on our behalf. */
extern THREAD_LOCAL bool libunwind_probe_is_running;

#endif
