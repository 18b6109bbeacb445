#include "preload/sampler/unseen_threads.h"

#include "preload/sampler/shared_signal.h"
#include "preload/thread/thread_state.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WATCH_EVERY_NS = 50 * 1000 * 1000,
    /* Less than this, and than a tenth of all, may be known threads' time since their samples. */
    NOTABLE_CPU_NS = 20 * 1000 * 1000,
    NOTABLE_CPU_SHARE = 10,
    MAX_INVITATIONS = 256,
};

/* Only the thread that has moved this on uses the rest. */
static _Atomic uint64_t next_watch_ns;
static struct {
    uint64_t cpu_at_start_ns;
    uint64_t cpu_at_search_ns;
    uint64_t measured_at_search_ns;
    struct cpu_timer invitations[MAX_INVITATIONS];
    int invitation_count;
} watch;

void unseen_threads_start(void)
{
    watch.invitation_count = 0;
    watch.cpu_at_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    watch.cpu_at_search_ns = watch.cpu_at_start_ns;
    watch.measured_at_search_ns = thread_measured_cpu_ns;
    next_watch_ns = 0;
}

/* One from a bare clone has no robust list, and no thread-local variables for our handler. */
static bool is_libcs(pid_t id)
{
    void *head = NULL;
    size_t bytes;

    return syscall(SYS_get_robust_list, id, &head, &bytes) == 0 && head;
}

static bool takes_our_signal(pid_t id)
{
    static const char label[] = "\nSigBlk:";
    char path[64];
    char status[4096];

    snprintf(path, sizeof path, "/proc/self/task/%d/status", id);
    const char *line = system_read_file(path, status, sizeof status) ? strstr(status, label) : NULL;
    return line && !(strtoull(line + strlen(label), NULL, 16) & SIGNAL_BIT(SAMPLER_SIGNAL));
}

static void consider(pid_t id)
{
    if (id > 0 && watch.invitation_count < MAX_INVITATIONS && !thread_has_state(id) &&
        is_libcs(id) && takes_our_signal(id)) {
        cpu_timer_invite(&watch.invitations[watch.invitation_count++], id);
    }
}

static void search(void)
{
    _Alignas(struct dirent64) char entries[4096];
    int folder = system_open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    long bytes;

    while (watch.invitation_count > 0) {
        cpu_timer_delete(&watch.invitations[--watch.invitation_count]);
    }
    if (folder < 0) {
        return;
    }
    while ((bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < bytes;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            consider((pid_t)strtol(entry->d_name, NULL, 10));
            at += entry->d_reclen;
        }
    }
    system_close(folder);
}

void unseen_threads_watch(void)
{
    uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    uint64_t due_ns = next_watch_ns;

    if (now_ns < due_ns || !atomic_compare_exchange_strong(&next_watch_ns, &due_ns, UINT64_MAX)) {
        return;
    }
    uint64_t cpu_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t measured_ns = thread_measured_cpu_ns;
    int64_t used_ns = (int64_t)(cpu_ns - watch.cpu_at_search_ns);
    int64_t unseen_ns = used_ns - (int64_t)(measured_ns - watch.measured_at_search_ns);
    bool is_notable = unseen_ns > NOTABLE_CPU_NS && unseen_ns > used_ns / NOTABLE_CPU_SHARE;

    if (is_notable) {
        search();
    }
    if (is_notable || used_ns > NS_PER_SECOND) {
        watch.cpu_at_search_ns = cpu_ns;
        watch.measured_at_search_ns = measured_ns;
    }
    /* For the case that the process is killed. */
    if (!recording_has_flag(RECORDING_FINISHED)) {
        recording->cpu_ns = cpu_ns - watch.cpu_at_start_ns;
    }
    next_watch_ns = now_ns + WATCH_EVERY_NS;
}

void unseen_threads_invite(pthread_t thread, struct cpu_timer *invitation)
{
    clockid_t clock;

    /* A program may pass a thread that is gone, which libc's own check often survives. */
    if (pthread_getcpuclockid(thread, &clock) == 0 && !thread_was_seen(thread) &&
        shared_signal_is_ours_alone()) {
        cpu_timer_invite(invitation, cpu_timer_thread_of(clock));
    }
}
