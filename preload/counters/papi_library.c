#include "preload/counters/papi_library.h"

#include "preload/counters/perf_group.h"
#include "preload/support/descriptors.h"
#include "preload/support/imports.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

struct papi_functions papi;
struct papi_traffic papi_traffic;

/* The namespace has its own libc, with its own errno and locale. */
static struct {
    int *(*errno_location)(void);
    __typeof__(uselocale) *uselocale;
} private_libc;

static char library_name[32];

static const char *const sonames[] = {
    "libpapi.so",     "libpapi.so.7.2", "libpapi.so.7.1",
    "libpapi.so.7.0", "libpapi.so.6.0", "libpapi.so.5",
};

/* Only CPU events are wanted, and several of these would start a GPU runtime. */
static const char *const unwanted_components[] = {
    "appio",  "coretemp", "cuda",     "infiniband", "intel_gpu",         "io",        "lmsensors",
    "lustre", "net",      "nvml",     "pcp",        "perf_event_uncore", "powercap",  "rapl",
    "rocm",   "rocm_smi", "rocp_sdk", "sde",        "stealtime",         "sysdetect", "topdown",
};

static long with_errno(long result)
{
    if (result < 0) {
        *private_libc.errno_location() = errno;
    }
    return result;
}

static int open_counter(const struct perf_event_attr *attributes, int leader)
{
    size_t known_bytes = attributes->size ? attributes->size : PERF_ATTR_SIZE_VER0;
    struct perf_event_attr counter = {0};

    if (papi_traffic.count == MAX_TERMS) {
        errno = EOPNOTSUPP;
        return -1;
    }
    /* PAPI's idea of the structure may be shorter or longer than ours. */
    memcpy(&counter, attributes, known_bytes < sizeof counter ? known_bytes : sizeof counter);
    counter.size = sizeof counter;
    int descriptor = perf_open(&counter, leader);
    if (descriptor >= 0) {
        papi_traffic.descriptors[papi_traffic.count] = descriptor;
        papi_traffic.counters[papi_traffic.count++] = counter;
    }
    return descriptor;
}

static long redirected_syscall(long number, long first, long second, long third, long fourth,
                               long fifth)
{
    if (number != SYS_perf_event_open) {
        return with_errno(syscall(number, first, second, third, fourth, fifth));
    }
    int descriptor = open_counter((const void *)first, (int)fourth);
    if (descriptor < 0) {
        papi_traffic.open_error = errno;
    }
    return with_errno(descriptor);
}

static int redirected_close(int descriptor)
{
    int kept = 0;

    for (int i = 0; i < papi_traffic.count; i++) {
        if (papi_traffic.descriptors[i] != descriptor) {
            papi_traffic.descriptors[kept] = papi_traffic.descriptors[i];
            papi_traffic.counters[kept++] = papi_traffic.counters[i];
        }
    }
    if (kept < papi_traffic.count) {
        descriptor_release(descriptor);
    } else {
        system_close(descriptor);
    }
    papi_traffic.count = kept;
    return 0;
}

/* A group's reading is the number of its counters, and then their counts. */
static ssize_t redirected_read(int descriptor, void *buffer, size_t capacity)
{
    ssize_t bytes = system_read(descriptor, buffer, capacity);
    size_t count_bytes = (size_t)papi_traffic.count * sizeof(uint64_t);

    if (papi_traffic.made_up_counts && bytes == (ssize_t)(sizeof(uint64_t) + count_bytes)) {
        memcpy((uint64_t *)buffer + 1, papi_traffic.made_up_counts, count_bytes);
    } else if (papi_traffic.made_up_counts) {
        errno = EINVAL;
        bytes = -1;
    }
    return with_errno(bytes);
}

/* PAPI maps a counter's page only to read it with rdpmc, and does without if it cannot. */
static void *redirected_mmap(void *address, size_t bytes, int protection, int flags, int descriptor,
                             off_t offset)
{
    if (descriptor_is_ours(descriptor)) {
        *private_libc.errno_location() = EPERM;
        return MAP_FAILED;
    }
    return mmap(address, bytes, protection, flags, descriptor, offset);
}

static void *open_library(const char *path)
{
    const int flags = RTLD_NOW | RTLD_LOCAL;

    if (path) {
        return dlmopen(LM_ID_NEWLM, path, flags);
    }
    for (size_t i = 0; i < sizeof sonames / sizeof sonames[0]; i++) {
        void *handle = dlmopen(LM_ID_NEWLM, sonames[i], flags);
        if (handle) {
            return handle;
        }
    }
    return NULL;
}

static bool bind(void *handle)
{
    bool complete = LOAD_FUNCTION(private_libc.errno_location, handle, "__errno_location") &&
                    LOAD_FUNCTION(private_libc.uselocale, handle, "uselocale");

#define RESOLVE(name) complete = complete && LOAD_FUNCTION(papi.name, handle, "PAPI_" #name);
    PAPI_FUNCTIONS(RESOLVE)
#undef RESOLVE
    return complete && imports_redirect(handle, "syscall", (uintptr_t)redirected_syscall) &&
           imports_redirect(handle, "close", (uintptr_t)redirected_close) &&
           imports_redirect(handle, "read", (uintptr_t)redirected_read) &&
           imports_redirect(handle, "mmap", (uintptr_t)redirected_mmap);
}

static bool initialise(void)
{
    int version = papi.get_opt(PAPI_LIB_VERSION, NULL) & (int)0xffff0000;

    snprintf(library_name, sizeof library_name, "PAPI %d.%d", PAPI_VERSION_MAJOR(version),
             PAPI_VERSION_MINOR(version));
    /* Sets up this thread's <ctype.h> tables, which only the libc that made the thread has. */
    private_libc.uselocale(LC_GLOBAL_LOCALE);
    for (size_t i = 0; i < sizeof unwanted_components / sizeof unwanted_components[0]; i++) {
        papi.disable_component_by_name(unwanted_components[i]);
    }
    return papi.library_init(version) == version;
}

/* PAPI ends the process if it cannot open a file that describes the processor. */
static bool can_open_files(int count)
{
    int descriptor = system_open("/", O_PATH);
    bool can = descriptor >= 0 && (count == 1 || can_open_files(count - 1));

    system_close(descriptor);
    return can;
}

const char *papi_library_load(const char *path)
{
    static char reason[256];
    const int files_at_once = 4;

    if (!can_open_files(files_at_once)) {
        return "too many open files";
    }
    void *handle = open_library(path);
    if (!handle) {
        snprintf(reason, sizeof reason, "%s", dlerror());
        return path ? reason : "libpapi was not found";
    }
    if (!bind(handle)) {
        dlerror();
        return "the library is not PAPI, or lacks its perf_event component";
    }
    return initialise() ? NULL : "PAPI failed to initialise";
}

const char *papi_library_name(void)
{
    return library_name;
}
