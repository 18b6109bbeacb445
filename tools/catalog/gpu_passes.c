#include "tools/catalog/gpu_passes.h"

#include "include/cupti_search.h"
#include "include/recording_gpu_metrics.h"
#include "include/settings_table.h"
#include "preload/runtimes/cuda/metrics/host.h"
#include "tools/support/text.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRIAL_STACK_BYTES = 8 << 20
};

/* From worst to best. */
enum verdict {
    NOT_FOUND,
    CRASHED,
    TOO_OLD,
    CHIP_REFUSED,
    USABLE,
    VERDICT_COUNT,
};

static const char *const problems[VERDICT_COUNT] = {
    [NOT_FOUND] = "libcupti was not found; set CUDA_HOME or PROFSHIM_CUPTI_LIB",
    [CRASHED] = "this CUPTI crashes, as 13.2 does without a driver; set PROFSHIM_CUPTI_LIB to "
                "another",
    [TOO_OLD] = CUPTI_TOO_OLD,
    [CHIP_REFUSED] = "this CUPTI does not know the chip, or lacks libnvperf_host.so; set "
                     "PROFSHIM_CUPTI_LIB to a newer one",
};

size_t gpu_passes_count(const char *chip, const struct gpu_metric *metrics, size_t count)
{
    LIST(const char *) names = {0};

    *LIST_PUSH(names) = GPU_DURATION_INPUT;
    for (size_t i = 0; i < count; i++) {
        for (size_t input = 0; input < metrics[i].input_count; input++) {
            *LIST_PUSH(names) = metrics[i].inputs[input];
        }
    }
    size_t passes = metric_host_passes((struct metric_chip){.name = chip},
                                       (struct metric_names){names.items, names.count});
    free(names.items);
    return passes;
}

static enum verdict load(const char *path, const char *chip)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        return NOT_FOUND;
    }
    if (metric_host_bind(library)) {
        return TOO_OLD;
    }
    return gpu_passes_count(chip, NULL, 0) > 0 ? USABLE : CHIP_REFUSED;
}

/* The crash is an endless recursion: it must leave no core file, and not use up the memory. */
static void prepare_to_crash(void)
{
    struct rlimit stack;

    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGSEGV, SIG_DFL);
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > TRIAL_STACK_BYTES) {
        stack.rlim_cur = TRIAL_STACK_BYTES;
        setrlimit(RLIMIT_STACK, &stack);
    }
}

static enum verdict try_in_child(const char *path, const char *chip)
{
    int status = 0;

    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        prepare_to_crash();
        _exit((int)load(path, chip));
    }
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
        WEXITSTATUS(status) >= VERDICT_COUNT) {
        return CRASHED;
    }
    return (enum verdict)WEXITSTATUS(status);
}

static enum verdict load_if_usable(const char *path, const char *chip)
{
    enum verdict verdict = try_in_child(path, chip);

    return verdict == USABLE ? load(path, chip) : verdict;
}

const char *gpu_passes_prepare(const char *chip)
{
    const char *setting = getenv(SETTING_PREFIX "CUPTI_LIB");
    enum verdict best = NOT_FOUND;
    char path[PATH_MAX];

    if (!HAVE_RANGE_PROFILER) {
        return BUILT_WITHOUT_RANGE_PROFILER;
    }
    if (text_equals(setting, "none")) {
        return "PROFSHIM_CUPTI_LIB is none; unset it";
    }
    if (setting && setting[0] != '\0') {
        best = load_if_usable(setting, chip);
        return best == NOT_FOUND ? "PROFSHIM_CUPTI_LIB cannot be loaded; correct it"
                                 : problems[best];
    }
    for (unsigned i = 0; best != USABLE && cupti_search_candidate(i, getenv("CUDA_HOME"), path);
         i++) {
        enum verdict verdict = load_if_usable(path, chip);
        best = verdict > best ? verdict : best;
    }
    return problems[best];
}
