/*
 * The time series: a thread of ours notes the process's totals at each PROFSHIM_INTERVAL_MS. With
 * or without a series, that thread also keeps up with the node's counters that wrap around.
 */
#ifndef PRELOAD_SESSION_SERIES_H
#define PRELOAD_SESSION_SERIES_H

/* For when the first thread is being measured. */
void series_start(void);
/* In the child of a fork: at once, and again when libc has made it fit to start a thread. */
void series_restart_in_child(void);
void series_resume_in_child(void);
/* Notes the last, shorter interval. Safe in signal handlers. */
void series_finish(void);

#endif
