/*
 * Tells `profshim suite` of processes whose status a script would hide. Outside a suite, these do
 * nothing. All keep errno, and are safe in signal handlers.
 */
#ifndef PRELOAD_OUTPUT_PROCESS_LOG_H
#define PRELOAD_OUTPUT_PROCESS_LOG_H

#include "include/process_log_format.h"

#include <stdbool.h>
#include <sys/types.h>

bool process_log_is_on(void);
void process_log_start(enum process_log_event event);
void process_log_end(pid_t child, int wait_status);
/* A suite measures the programs that are not the system's, however little they do. */
bool process_log_wants_profile(void);

#endif
