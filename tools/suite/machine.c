#include "tools/suite/machine.h"

#include "include/settings_table.h"
#include "preload/counters/cpu_id.h"
#include "preload/support/libc.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

enum {
    /* The driver hands out memory in pages of this size. */
    DEVICE_PAGE_BYTES = 2 << 20,
    VERSION_MAJOR = 1000,
    VERSION_MINOR = 10,
};

/* Declared here, so that the tool builds without CUDA's headers. Each returns 0 on success. */
static struct {
    int (*initialise)(unsigned flags);
    int (*version)(int *version);
    int (*name)(char *name, int bytes, int device);
    int (*create_context)(void **context, unsigned flags, int device);
    int (*destroy_context)(void *context);
    int (*memory)(size_t *free_bytes, size_t *total_bytes);
    int (*allocate)(unsigned long long *address, size_t bytes);
} driver;

static bool load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);

    return library && LOAD_FUNCTION(driver.initialise, library, "cuInit") &&
           LOAD_FUNCTION(driver.version, library, "cuDriverGetVersion") &&
           LOAD_FUNCTION(driver.name, library, "cuDeviceGetName") &&
           LOAD_FUNCTION(driver.create_context, library, "cuCtxCreate_v2") &&
           LOAD_FUNCTION(driver.destroy_context, library, "cuCtxDestroy_v2") &&
           LOAD_FUNCTION(driver.memory, library, "cuMemGetInfo_v2") &&
           LOAD_FUNCTION(driver.allocate, library, "cuMemAlloc_v2");
}

/* What is not known is "". */
struct gpu_description {
    char name[256];
    char cuda_version[32];
};

/* Only for workers: a process that has used the driver cannot fork. */
static void ask_driver(struct gpu_description *description)
{
    int version = 0;

    if (!load_driver()) {
        return;
    }
    if (driver.initialise(0) != 0 ||
        driver.name(description->name, sizeof description->name - 1, 0) != 0) {
        description->name[0] = '\0';
    }
    if (driver.version(&version) == 0 && version > 0) {
        snprintf(description->cuda_version, sizeof description->cuda_version, "%d.%d",
                 version / VERSION_MAJOR, version % VERSION_MAJOR / VERSION_MINOR);
    }
}

/* -1 on failure. */
static int64_t free_bytes(void)
{
    size_t available = 0;
    size_t total = 0;

    return driver.memory(&available, &total) == 0 ? (int64_t)available : -1;
}

/* A context takes hundreds of MiB, more than many footprints. A second one shows how much. */
static int64_t measure_context(void)
{
    int64_t before = free_bytes();
    void *second = NULL;

    if (before < 0 || driver.create_context(&second, 0, 0) != 0) {
        return -1;
    }
    int64_t after = free_bytes();
    if (driver.destroy_context(second) != 0 || after < 0) {
        return -1;
    }
    return before > after ? before - after : 0;
}

/* The free memory may be in pieces. Returns the part that could not be had. */
static int64_t allocate(int64_t bytes)
{
    unsigned long long address = 0;

    for (int64_t piece = bytes; bytes > 0;) {
        piece = piece < bytes ? piece : bytes;
        if (driver.allocate(&address, (size_t)piece) == 0) {
            bytes -= piece;
        } else if (piece >= 2 * (int64_t)DEVICE_PAGE_BYTES) {
            piece = piece / 2 / DEVICE_PAGE_BYTES * DEVICE_PAGE_BYTES;
        } else {
            break;
        }
    }
    return bytes;
}

bool machine_hold_gpu_memory(int64_t left_bytes, struct gpu_hold *hold,
                             struct step_outcome *outcome)
{
    void *context = NULL;

    if (!load_driver()) {
        return step_fail(outcome, "cannot hold memory back: no NVIDIA driver (libcuda.so.1)");
    }
    if (driver.initialise(0) != 0 || driver.create_context(&context, 0, 0) != 0 ||
        (hold->context_bytes = measure_context()) < 0) {
        return step_fail(outcome, "cannot hold memory back: no GPU that two contexts can share");
    }
    int64_t available = free_bytes() - hold->context_bytes;
    if (available < left_bytes) {
        return step_fail(outcome, "the GPU has only %" PRId64 " of the %" PRId64 " bytes to leave",
                         available, left_bytes);
    }
    hold->held_bytes = available - left_bytes;
    int64_t refused = allocate(hold->held_bytes);
    return refused == 0 ||
           step_fail(outcome, "cannot hold memory back: the driver refused %" PRId64 " bytes",
                     refused);
}

/* What the pattern's first group matches in the file, or NULL. */
static const char *find_in_file(struct pool *pool, const char *path, const char *pattern)
{
    const char *text = paths_read_text(pool, path);
    regmatch_t groups[2];
    regex_t compiled;

    if (!text || regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0) {
        return NULL;
    }
    bool found = regexec(&compiled, text, COUNT_OF(groups), groups, 0) == 0;
    regfree(&compiled);
    if (!found) {
        return NULL;
    }
    return pool_format(pool, "%.*s", groups[1].rm_eo - groups[1].rm_so, text + groups[1].rm_so);
}

static void describe_gpu(const void *request, void *answer)
{
    (void)request;
    ask_driver(answer);
}

void machine_describe(struct suite *suite)
{
    struct pool *pool = &suite->pool;
    struct gpu_description gpu = {0};
    const char *cpu = find_in_file(pool, "/proc/cpuinfo", "^model name\\s*: *(.+)$");

    worker_run(describe_gpu, NULL, &gpu, sizeof gpu);
    suite->machine[MACHINE_CPU] = text_as_utf8(pool, cpu ? cpu : cpu_id());
    suite->machine[MACHINE_GPU] = gpu.name[0] ? text_as_utf8(pool, gpu.name) : NULL;
    suite->machine[MACHINE_DRIVER] =
        find_in_file(pool, "/proc/driver/nvidia/version", "^NVRM.* ([0-9]{3,}\\.[0-9.]+) ");
    suite->machine[MACHINE_CUDA] = gpu.cuda_version[0] ? pool_copy(pool, gpu.cuda_version) : NULL;
    suite->machine[MACHINE_PROFSHIM] = PROFSHIM_VERSION;
}
