#include "tools/suite/machine.h"

#include "include/settings_table.h"
#include "preload/counters/cpu_id.h"
#include "tools/suite/gpu.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <regex.h>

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
    gpu_describe(answer);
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
