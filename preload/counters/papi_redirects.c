#include "preload/counters/papi_redirects.h"

#include "preload/support/imports.h"
#include "preload/support/libc.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* Longer than any component keeps a reading. */
    CLOCK_LEAP_US = 10 * 1000 * 1000
};

THREAD_LOCAL struct papi_watch *papi_watch;

static struct {
    int *(*errno_location)(void);
    __typeof__(fopen) *fopen;
    __typeof__(fopencookie) *fopencookie;
    __typeof__(malloc) *malloc;
    __typeof__(malloc_usable_size) *malloc_usable_size;
} private_libc;

static int fail_with(int error)
{
    *private_libc.errno_location() = error;
    if (papi_watch) {
        papi_watch->error = error;
    }
    return -1;
}

static long with_errno(long result)
{
    return result < 0 ? fail_with(errno) : result;
}

static bool is_muted(void)
{
    return papi_watch && papi_watch->is_muted;
}

static struct perf_group *watched_group(void)
{
    return papi_watch ? papi_watch->group : NULL;
}

/*
 * PAPI knows a group's counters by their positions, not by their descriptors. Its appio component,
 * even when it is off, puts each descriptor that is read into an fd_set, which ours would overrun.
 */
static int descriptor_for(int number)
{
    const struct perf_group *group = watched_group();

    if (!group) {
        return number;
    }
    return number >= 0 && number < group->count ? group->descriptors[number] : -1;
}

/* A counter for one task is opened for the calling thread, whichever task PAPI names. */
static int open_counter(const struct perf_event_attr *attributes, pid_t task, int cpu)
{
    size_t known_bytes = attributes->size ? attributes->size : PERF_ATTR_SIZE_VER0;
    struct perf_group unwatched = {0};
    struct perf_group *group = watched_group() ? watched_group() : &unwatched;
    struct perf_event_attr counter = {0};

    /* PAPI's idea of the structure may be shorter or longer than ours. */
    memcpy(&counter, attributes, known_bytes < sizeof counter ? known_bytes : sizeof counter);
    /* With a period in the event's name, PAPI would have the kernel signal the program. */
    counter.sample_period = 0;
    counter.freq = false;
    if (papi_watch) {
        papi_watch->counts_all_tasks = task == -1;
        papi_watch->names_cpu = cpu >= 0;
        papi_watch->cpu = cpu;
    }
    int error = perf_group_add_on(group, &counter, task == -1 ? cpu : PERF_THIS_THREAD);
    if (error != 0) {
        return fail_with(error);
    }
    if (papi_watch && papi_watch->counters) {
        papi_watch->counters[group->count - 1] = counter;
    }
    return watched_group() ? group->count - 1 : group->descriptors[0];
}

static long redirected_syscall(long number, long first, long second, long third, long fourth,
                               long fifth)
{
    return number == SYS_perf_event_open
               ? open_counter((const void *)first, (pid_t)second, (int)third)
               : with_errno(syscall(number, first, second, third, fourth, fifth));
}

static int redirected_open(const char *path, int flags)
{
    return (int)with_errno(descriptor_adopt(system_open(path, flags)));
}

static int redirected_close(int number)
{
    struct perf_group *group = watched_group();
    int descriptor = descriptor_for(number);

    if (is_muted()) {
        return 0;
    }
    descriptor_release(descriptor);
    if (group && descriptor >= 0) {
        group->descriptors[number] = -1;
        while (group->count > 0 && group->descriptors[group->count - 1] < 0) {
            group->count--;
        }
    }
    return 0;
}

static int redirected_ioctl(int number, unsigned long request, long argument)
{
    int descriptor = descriptor_for(number);

    if (is_muted()) {
        return 0;
    }
    return descriptor_is_ours(descriptor)
               ? (int)with_errno(syscall(SYS_ioctl, descriptor, request, argument))
               : fail_with(EBADF);
}

/* PAPI expects the number of counters and then their counts, without the times that we ask for. */
static ssize_t read_group(struct papi_watch *watch, uint64_t *words)
{
    size_t count = (size_t)watch->group->count;
    struct group_reading reading;
    const uint64_t *counts = watch->made_up_counts;

    if (!counts) {
        /* As the kernel answers for a group that has no counters to run on. */
        if (!perf_group_read(watch->group, !watch->is_trusted, &reading)) {
            return 0;
        }
        watch->has_gaps = perf_group_has_gaps(&reading);
        counts = reading.values;
    }
    words[0] = count;
    memcpy(words + 1, counts, count * sizeof *words);
    return (ssize_t)((1 + count) * sizeof *words);
}

static ssize_t redirected_read(int number, void *buffer, size_t capacity)
{
    if (watched_group()) {
        return number == 0 && capacity >= sizeof(struct group_reading)
                   ? read_group(papi_watch, buffer)
                   : fail_with(EINVAL);
    }
    return descriptor_is_ours(number) ? with_errno(system_read(number, buffer, capacity))
                                      : fail_with(EBADF);
}

/*
 * Once PAPI has started, a failure shows only in the watch: on seeing one, the rapl component would
 * end the process, and powercap would write before its buffer.
 */
static ssize_t redirected_pread(int descriptor, char *buffer, size_t capacity, off_t offset)
{
    ssize_t bytes = descriptor_is_ours(descriptor)
                        ? with_errno(system_read_at(descriptor, buffer, capacity, offset))
                        : fail_with(descriptor < 0 ? EACCES : EBADF);

    if (bytes < 0 && papi_watch) {
        memset(buffer, 0, capacity);
        return capacity == sizeof(uint64_t) ? (ssize_t)capacity : 0;
    }
    if (papi_watch && papi_watch->see_number && (size_t)bytes < capacity) {
        buffer[bytes] = '\0';
        papi_watch->see_number(strtoll(buffer, NULL, 10));
    }
    return bytes;
}

static ssize_t read_stream(void *descriptor, char *buffer, size_t capacity)
{
    return with_errno(system_read((int)(intptr_t)descriptor, buffer, capacity));
}

static int close_stream(void *descriptor)
{
    system_close((int)(intptr_t)descriptor);
    return 0;
}

/* Components read a file for each count, and ignore failures. This also tallies the bytes. */
static FILE *redirected_fopen(const char *path, const char *mode)
{
    static const cookie_io_functions_t functions = {.read = read_stream, .close = close_stream};

    if (!papi_watch || strcmp(mode, "r") != 0) {
        return private_libc.fopen(path, mode);
    }
    void *descriptor = (void *)with_errno(system_open(path, O_RDONLY));
    if ((intptr_t)descriptor < 0) {
        return NULL;
    }
    FILE *stream = private_libc.fopencookie(descriptor, mode, functions);
    if (!stream) {
        close_stream(descriptor);
        fail_with(ENOMEM);
    }
    return stream;
}

/* PAPI maps a counter's page only to read it with rdpmc, and does without if it cannot. */
static void *redirected_mmap(void *address, size_t bytes, int protection, int flags, int descriptor,
                             off_t offset)
{
    if (descriptor_is_ours(descriptor_for(descriptor))) {
        *private_libc.errno_location() = EPERM;
        return MAP_FAILED;
    }
    return mmap(address, bytes, protection, flags, descriptor, offset);
}

/*
 * PAPI_read looks into the table of event sets without a lock, while another thread may be making
 * the set for which that table has to grow. So the old table is never freed.
 */
static void *redirected_realloc(void *old, size_t bytes)
{
    size_t old_bytes = old ? private_libc.malloc_usable_size(old) : 0;

    if (old && bytes <= old_bytes) {
        return old;
    }
    /* Room to spare bounds what is left behind by a list that grows in small steps. */
    void *grown = private_libc.malloc(bytes > 2 * old_bytes ? bytes : 2 * old_bytes);
    if (grown && old) {
        memcpy(grown, old, old_bytes);
        atomic_thread_fence(memory_order_release);
    }
    return grown;
}

/* The net component repeats its last counts for a second, so a short run would read 0. */
static long long leaping_clock_us(void)
{
    static _Atomic long long now_us;

    return atomic_fetch_add(&now_us, CLOCK_LEAP_US);
}

struct redirect {
    const char *import;
    /* What the appio component calls instead, and a fortified build. */
    const char *other_names[2];
    void (*replacement)(void);
    bool is_required;
    bool is_installed;
};

#define WITH(function) .replacement = (void (*)(void))(function)

static struct redirect redirects[] = {
    {"syscall", WITH(redirected_syscall), .is_required = true},
    {"close", {"__close"}, WITH(redirected_close), .is_required = true},
    {"ioctl", WITH(redirected_ioctl), .is_required = true},
    {"read", {"__read"}, WITH(redirected_read), .is_required = true},
    {"mmap", WITH(redirected_mmap), .is_required = true},
    {"realloc", WITH(redirected_realloc)},
    {"open", {"__open", "__open_2"}, WITH(redirected_open)},
    {"pread", WITH(redirected_pread)},
    {"fopen", WITH(redirected_fopen)},
    {"PAPI_get_real_usec", WITH(leaping_clock_us)},
};

static void install(void *library, struct redirect *redirect)
{
    const char *names[] = {redirect->import, redirect->other_names[0], redirect->other_names[1]};

    for (size_t i = 0; i < sizeof names / sizeof names[0] && names[i]; i++) {
        redirect->is_installed |=
            imports_redirect(library, names[i], (uintptr_t)redirect->replacement);
    }
}

bool papi_redirects_install(void *library)
{
    bool complete = LOAD_FUNCTION(private_libc.errno_location, library, "__errno_location") &&
                    LOAD_FUNCTION(private_libc.fopen, library, "fopen") &&
                    LOAD_FUNCTION(private_libc.fopencookie, library, "fopencookie") &&
                    LOAD_FUNCTION(private_libc.malloc, library, "malloc") &&
                    LOAD_FUNCTION(private_libc.malloc_usable_size, library, "malloc_usable_size");

    for (size_t i = 0; complete && i < sizeof redirects / sizeof redirects[0]; i++) {
        install(library, &redirects[i]);
        complete = redirects[i].is_installed || !redirects[i].is_required;
    }
    return complete;
}

bool papi_redirects_include(const char *import)
{
    for (size_t i = 0; i < sizeof redirects / sizeof redirects[0]; i++) {
        if (strcmp(redirects[i].import, import) == 0) {
            return redirects[i].is_installed;
        }
    }
    return false;
}
