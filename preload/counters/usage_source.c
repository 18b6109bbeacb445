#include "preload/counters/usage_source.h"

#include "preload/support/system.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Positions in a thread's stat file, counted from the end of its name. */
enum {
    STAT_MINOR_FAULTS = 8,
    STAT_MAJOR_FAULTS = 10,
};

struct usage_thread usage_source_this_thread(void)
{
    struct usage_thread thread = {.id = system_thread_id()};

    pthread_getcpuclockid(pthread_self(), &thread.cpu_clock);
    return thread;
}

static bool read_task_file(pid_t id, const char *name, char *text, size_t capacity)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/%s", id, name);
    return system_read_file(path, text, capacity) > 0;
}

static long stat_field(const char *stat, int position)
{
    const char *field = strrchr(stat, ')');

    for (int i = 0; field && i < position; i++) {
        field = strchr(field + 1, ' ');
    }
    return field ? strtol(field, NULL, 10) : -1;
}

static long status_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);

    return line ? strtol(line + strlen(label), NULL, 10) : -1;
}

static COLD bool read_other_thread(pid_t id, struct rusage *usage)
{
    char text[4096];

    if (!read_task_file(id, "stat", text, sizeof text)) {
        return false;
    }
    usage->ru_minflt = stat_field(text, STAT_MINOR_FAULTS);
    usage->ru_majflt = stat_field(text, STAT_MAJOR_FAULTS);
    if (!read_task_file(id, "status", text, sizeof text)) {
        return false;
    }
    usage->ru_nvcsw = status_field(text, "\nvoluntary_ctxt_switches:");
    usage->ru_nivcsw = status_field(text, "\nnonvoluntary_ctxt_switches:");
    return usage->ru_minflt >= 0 && usage->ru_majflt >= 0 && usage->ru_nvcsw >= 0 &&
           usage->ru_nivcsw >= 0;
}

static void store(const struct rusage *usage, uint64_t cpu_ns, uint64_t fields[USAGE_FIELD_COUNT])
{
    fields[USAGE_NONE] = 0;
    fields[USAGE_FAULTS] = (uint64_t)(usage->ru_minflt + usage->ru_majflt);
    fields[USAGE_MINOR_FAULTS] = (uint64_t)usage->ru_minflt;
    fields[USAGE_MAJOR_FAULTS] = (uint64_t)usage->ru_majflt;
    fields[USAGE_SWITCHES] = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
    fields[USAGE_CPU_NS] = cpu_ns;
}

bool usage_source_read(struct usage_thread thread, bool is_caller, bool with_cpu_time,
                       uint64_t fields[USAGE_FIELD_COUNT])
{
    struct rusage usage;

    if (is_caller ? getrusage(RUSAGE_THREAD, &usage) != 0 : !read_other_thread(thread.id, &usage)) {
        return false;
    }
    store(&usage, with_cpu_time ? system_clock_ns(thread.cpu_clock) : 0, fields);
    return true;
}

void usage_source_read_process(uint64_t fields[USAGE_FIELD_COUNT])
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    store(&usage, system_clock_ns(CLOCK_PROCESS_CPUTIME_ID), fields);
}
