#include "tools/launch/leftovers.h"

#include "include/settings_table.h"
#include "preload/support/system.h"
#include "tools/support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A process whose first thread has ended has the same state, and more threads. */
static bool is_zombie(pid_t pid)
{
    char path[64];
    char status[4096];

    snprintf(path, sizeof path, "/proc/%d/status", pid);
    system_read_file(path, status, sizeof status);
    return text_contains(status, "\nState:\tZ") && text_contains(status, "\nThreads:\t1\n");
}

/* A daemon may outlive the command, and a process on another node cannot be asked. */
static bool has_died(const struct recording *recording)
{
    struct utsname system;

    if (uname(&system) != 0 ||
        !text_equals(recording_property(recording, TEXT_HOST), system.nodename)) {
        return false;
    }
    return is_zombie(recording->header->pid) ||
           (kill(recording->header->pid, 0) != 0 && errno == ESRCH);
}

/* A process that execs gives its recording's name up, and takes it again. */
static bool is_collected(const struct leftovers *leftovers, const char *path)
{
    for (size_t i = 0; i < leftovers->list.count; i++) {
        if (text_equals(leftovers->list.items[i].path, path)) {
            return true;
        }
    }
    return false;
}

static void collect(struct leftovers *leftovers, const char *path, bool takes_finished)
{
    struct leftover found = {.path = path};

    if (access(path, F_OK) == 0 && !is_collected(leftovers, path) &&
        file_read(path, &found.content) && recording_open(&found.recording, found.content, path) &&
        (found.recording.header->flags & RECORDING_FINISHED ? takes_finished
                                                            : has_died(&found.recording))) {
        found.is_command = found.recording.header->pid == leftovers->result.pid;
        *LIST_PUSH(leftovers->list) = found;
    } else {
        free(found.content.bytes);
    }
}

static void collect_all(struct leftovers *leftovers, const char *program, bool takes_finished)
{
    const char *path = leftovers->paths.bytes;
    const char *limit = path + leftovers->paths.length;

    if (path == limit) {
        complain("no report: %s did not load the library; it may be static or set-user-ID",
                 program);
    }
    for (; memchr(path, '\0', (size_t)(limit - path)); path += strlen(path) + 1) {
        collect(leftovers, path, takes_finished);
    }
}

struct leftovers leftovers_of_command(char *const *command, bool takes_finished)
{
    char list_path[PATH_MAX];
    bool has_list = launcher_temporary_file(list_path);

    setenv(INTERNAL_RECORDING_LIST, has_list ? list_path : "", true);
    struct leftovers leftovers = {.result = launcher_run(command)};
    leftovers.end =
        (struct observed_end){leftovers.result.wait_status, system_clock_ns(CLOCK_REALTIME)};
    if (has_list && leftovers.result.start_error == 0 && file_read(list_path, &leftovers.paths)) {
        collect_all(&leftovers, command[0], takes_finished);
    }
    if (has_list) {
        unlink(list_path);
    }
    return leftovers;
}

struct leftovers leftovers_of_list(const char *list_path)
{
    struct leftovers leftovers = {0};

    if (file_read(list_path, &leftovers.paths) && leftovers.paths.length > 0) {
        collect_all(&leftovers, NULL, false);
    }
    return leftovers;
}

const struct observed_end *leftovers_end(const struct leftovers *leftovers, size_t position)
{
    return leftovers->list.items[position].is_command ? &leftovers->end : NULL;
}

void leftovers_free(struct leftovers *leftovers)
{
    for (size_t i = 0; i < leftovers->list.count; i++) {
        free(leftovers->list.items[i].content.bytes);
    }
    free(leftovers->list.items);
    free(leftovers->paths.bytes);
}
