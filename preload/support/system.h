/*
 * System calls for the shim's own use. Unlike libc's, they are no cancellation points and reach
 * nobody's wrappers. All are safe in a signal handler, and may change errno.
 */
#ifndef PRELOAD_SUPPORT_SYSTEM_H
#define PRELOAD_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))
#define COLD __attribute__((cold, noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), false)
/* The default model may allocate on first use, which a signal handler must not. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum {
    NS_PER_SECOND = 1000 * 1000 * 1000
};

/* Each number of calls is followed by its bytes. */
enum io_measure {
    IO_READS,
    IO_BYTES_READ,
    IO_WRITES,
    IO_BYTES_WRITTEN,
    IO_MEASURE_COUNT,
};

/* The kernel counts our reads and writes as the program's. Once asked to, we keep a tally. */
extern bool system_tallies_own_io;
extern _Atomic uint64_t system_own_io[IO_MEASURE_COUNT];

/* `calls` is IO_READS or IO_WRITES. Returns the system call's result. */
static inline long system_tally(enum io_measure calls, long result)
{
    if (UNLIKELY(system_tallies_own_io)) {
        system_own_io[calls]++;
        system_own_io[calls + 1] += result > 0 ? (uint64_t)result : 0;
    }
    return result;
}

/* Always close-on-exec. A new file is for its owner alone. */
int system_open(const char *path, int flags);
void system_close(int descriptor);
ssize_t system_read(int descriptor, void *buffer, size_t bytes);
ssize_t system_read_at(int descriptor, void *buffer, size_t bytes, off_t offset);
bool system_write_all(int descriptor, const void *buffer, size_t bytes);
/* Whether the file size limit allows it. Passing the limit would raise SIGXFSZ in the program. */
bool system_file_may_grow(int descriptor, size_t bytes);
/* Whether the grown file would leave as much room as it takes. The program needs some too. */
bool system_disk_can_spare(int descriptor, size_t bytes);
/* Reads as much as fits and ends it with a NUL; returns the length, 0 on failure. */
size_t system_read_file(const char *path, char *buffer, size_t capacity);

/* Zeroed private pages, or NULL. */
void *system_allocate(size_t bytes);
void system_free(void *memory, size_t bytes);
/* Called when that fails. Only the tool sets it, since the library has to carry on. */
extern void (*system_on_no_memory)(void);

/* Whether the word at the address can be read. */
bool system_is_readable(uintptr_t address);

pid_t system_thread_id(void);
/* The vDSO reads the CPU's counter, which the program may have forbidden. */
extern _Atomic bool system_avoids_vdso;
/* 0 when the clock cannot be read. */
uint64_t system_clock_ns(clockid_t clock);

typedef uint64_t signal_mask;
#define SIGNAL_BIT(number) ((signal_mask)1 << ((number)-1))
/* Returns the mask as it was before. */
signal_mask system_change_signal_mask(int how, signal_mask mask);

/* Like strerror, which may allocate. */
const char *system_error_text(int error);

#endif
