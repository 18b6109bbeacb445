#include "tools/launch/leftovers.h"

#include "include/settings_table.h"
#include "preload/support/system.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

bool leftovers_has_died(const struct recording *recording)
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

/* Which to take of the recordings whose processes exited as usual. */
enum finished {
    NO_FINISHED,
    /* The tool was killed, or could not be started. */
    UNREPORTED,
    ALL_FINISHED,
};

static bool is_wanted(const struct recording *recording, enum finished finished)
{
    uint32_t flags = recording->header->flags;

    if (!(flags & RECORDING_FINISHED)) {
        return leftovers_has_died(recording);
    }
    return finished == ALL_FINISHED || (finished == UNREPORTED && !(flags & RECORDING_REPORTED) &&
                                        leftovers_has_died(recording));
}

static void collect(struct leftovers *leftovers, const char *path, enum finished finished)
{
    struct leftover found = {.path = path};

    if (access(path, F_OK) == 0 && !is_collected(leftovers, path) &&
        file_read(path, &found.content) && recording_open(&found.recording, found.content, path) &&
        is_wanted(&found.recording, finished)) {
        found.is_command = found.recording.header->pid == leftovers->result.pid;
        *LIST_PUSH(leftovers->list) = found;
    } else {
        free(found.content.bytes);
    }
}

static void collect_all(struct leftovers *leftovers, enum finished finished)
{
    const char *path = leftovers->paths.bytes;
    const char *limit = path + leftovers->paths.length;

    for (; memchr(path, '\0', (size_t)(limit - path)); path += strlen(path) + 1) {
        collect(leftovers, path, finished);
    }
}

/* A report goes on if its process is killed, and holds a lock on the list meanwhile. */
static bool is_report_under_way(int list)
{
    return flock(list, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static void collect_listed(struct leftovers *leftovers, int list, const char *list_path,
                           const char *program, bool takes_finished)
{
    enum finished otherwise = is_report_under_way(list) ? NO_FINISHED : UNREPORTED;

    if (!file_read_descriptor(list, list_path, &leftovers->paths)) {
        return;
    }
    if (access(list_path, F_OK) != 0) {
        complain("%s was removed, so a killed process may have no report; set TMPDIR to another "
                 "folder",
                 list_path);
    } else if (leftovers->paths.length == 0) {
        complain("no report: %s did not load the library; it may be static or set-user-ID",
                 program);
    }
    collect_all(leftovers, takes_finished ? ALL_FINISHED : otherwise);
}

struct leftovers leftovers_of_command(char *const *command, bool takes_finished)
{
    char list_path[PATH_MAX];
    int list = file_create_temporary(list_path);

    if (list < 0) {
        complain("no room in TMPDIR or /tmp, so a killed process will have no report; "
                 "set TMPDIR to a folder with room");
    }
    setenv(INTERNAL_RECORDING_LIST, list >= 0 ? list_path : "", true);
    struct leftovers leftovers = {.result = launcher_run(command)};
    leftovers.end =
        (struct observed_end){leftovers.result.wait_status, system_clock_ns(CLOCK_REALTIME)};
    if (list >= 0 && leftovers.result.start_error == 0) {
        collect_listed(&leftovers, list, list_path, command[0], takes_finished);
    }
    if (list >= 0) {
        unlink(list_path);
        close(list);
    }
    return leftovers;
}

struct leftovers leftovers_of_list(const char *list_path)
{
    struct leftovers leftovers = {0};

    if (file_read(list_path, &leftovers.paths) && leftovers.paths.length > 0) {
        collect_all(&leftovers, UNREPORTED);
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
