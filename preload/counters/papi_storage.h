/*
 * The libc in PAPI's namespace never learns that a thread has ended, so the cache of free memory
 * that its malloc makes for each thread would be lost. Threads therefore take turns with one copy
 * of that libc's thread-local storage, and it sees a single thread.
 */
#ifndef PRELOAD_COUNTERS_PAPI_STORAGE_H
#define PRELOAD_COUNTERS_PAPI_STORAGE_H

/* Given PAPI's handle. If its libc's storage cannot be found, each thread keeps to its own. */
void papi_storage_find(void *library);
/* Exchanges the calling thread's storage with the shared copy. One thread at a time, and twice. */
void papi_storage_swap(void);

#endif
