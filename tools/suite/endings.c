#include "tools/suite/endings.h"

#include "preload/support/system.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>

void endings_add(struct endings *endings, pid_t pid, int wait_status, bool was_stopped)
{
    struct ending *ending = LIST_PUSH(*endings);
    struct utsname system = {0};

    *ending = (struct ending){
        .entry = {.event = PROCESS_LOG_END,
                  .pid = pid,
                  .wait_status = wait_status,
                  .unix_ns = system_clock_ns(CLOCK_REALTIME)},
        .is_ours = true,
        .was_stopped = was_stopped,
    };
    uname(&system);
    snprintf(ending->entry.host, sizeof ending->entry.host, "%s", system.nodename);
}

bool endings_add_log(struct endings *endings, const char *path)
{
    struct endings all = {0};
    struct file_content log;

    if (!file_read(path, &log)) {
        return false;
    }
    for (size_t i = 0; i < log.length / sizeof(struct process_log_entry); i++) {
        struct process_log_entry *entry = &LIST_PUSH(all)->entry;
        memcpy(entry, log.bytes + i * sizeof *entry, sizeof *entry);
        entry->host[sizeof entry->host - 1] = '\0';
        entry->program[sizeof entry->program - 1] = '\0';
    }
    for (size_t i = 0; i < endings->count; i++) {
        *LIST_PUSH(all) = endings->items[i];
    }
    free(log.bytes);
    free(endings->items);
    *endings = all;
    return true;
}

const struct process_log_entry *endings_start_of(const struct endings *endings,
                                                 const struct ending *end)
{
    for (size_t i = (size_t)(end - endings->items); i-- > 0;) {
        const struct process_log_entry *entry = &endings->items[i].entry;
        if (entry->pid == end->entry.pid && text_equals(entry->host, end->entry.host)) {
            return entry->event == PROCESS_LOG_END ? NULL : entry;
        }
    }
    return NULL;
}

const struct ending *endings_find(const struct endings *endings, const char *host, int64_t pid,
                                  uint64_t unix_ns)
{
    for (size_t i = 0; i < endings->count; i++) {
        const struct process_log_entry *entry = &endings->items[i].entry;
        if (entry->event == PROCESS_LOG_END && entry->pid == pid && entry->unix_ns >= unix_ns &&
            text_equals(entry->host, host)) {
            return &endings->items[i];
        }
    }
    return NULL;
}

const char *endings_describe(struct pool *pool, int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        return pool_format(pool, "was killed by signal %d (%s)", WTERMSIG(wait_status),
                           strsignal(WTERMSIG(wait_status)));
    }
    return pool_format(pool, "exited with %d", WEXITSTATUS(wait_status));
}
