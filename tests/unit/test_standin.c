/* Checks the CUDA stand-ins themselves, since other tests take their figures on trust. */
#include "../standin/checks/checks.h"

#include <sys/wait.h>
#include <unistd.h>

struct group {
    int (*run)(void);
    char *settings[2];
};

static const struct group groups[] = {
    {check_activity, {NULL}},
    {check_calls, {NULL}},
    {check_hooks, {NULL}},
    {check_fatal_error, {"STANDIN_QUIRKS=fatal-error"}},
    {check_contexts, {NULL}},
    {check_memory, {"STANDIN_MEMORY_MIB=2"}},
    {check_paging, {"STANDIN_MEMORY_MIB=1"}},
    {check_paging_first, {"STANDIN_QUIRKS=paging-first"}},
    {check_paging_last, {"STANDIN_QUIRKS=paging-last,late-start"}},
    {check_real_faults, {"STANDIN_QUIRKS=real-faults"}},
    {check_devices, {"STANDIN_DEVICES=3"}},
    {check_visible_devices, {"STANDIN_DEVICES=4", "CUDA_VISIBLE_DEVICES=3,1,7,0"}},
    {check_no_visible_device, {"CUDA_VISIBLE_DEVICES="}},
    {check_real_clock, {NULL}},
    {check_endless_work, {NULL}},
    {check_late_start, {"STANDIN_QUIRKS=late-start", "STANDIN_DEVICES=2"}},
    {check_slow_context, {"STANDIN_CONTEXT_MS=20"}},
    {check_metrics, {NULL}},
    {check_refused_counters, {"STANDIN_QUIRKS=no-counters", "STANDIN_CHIP=GB202"}},
    {check_metrics_without_tracing, {"STANDIN_QUIRKS=metrics-stop-tracing"}},
};

/* The stand-ins read their settings once, so each group needs a process of its own. */
static bool passes(const struct group *group)
{
    pid_t child = fork();
    if (child == 0) {
        for (size_t i = 0; i < LENGTH(group->settings) && group->settings[i] != NULL; i++) {
            putenv(group->settings[i]);
        }
        exit(group->run() == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(void)
{
    int failed_count = 0;
    setenv("STANDIN_CONTEXT_MS", "0", true);
    unsetenv("CUDA_VISIBLE_DEVICES");
    for (size_t i = 0; i < LENGTH(groups); i++) {
        failed_count += !passes(&groups[i]);
    }
    return failed_count;
}
