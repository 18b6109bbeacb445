#include "preload/output/process_log.h"

#include "preload/state/run_context.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_log_is_on(void)
{
    return run_context.process_log[0] != '\0';
}

/* The destination is zeroed. */
static void copy_tail(char *destination, size_t capacity, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    size_t kept = length < capacity ? length : capacity - 1;

    if (text) {
        memcpy(destination, text + length - kept, kept);
    }
}

static void append(struct process_log_entry *entry, const char *program)
{
    int saved_errno = errno;
    struct utsname system = {0};

    uname(&system);
    copy_tail(entry->host, sizeof entry->host, system.nodename);
    copy_tail(entry->program, sizeof entry->program, program);
    entry->unix_ns = system_clock_ns(CLOCK_REALTIME);
    int log = system_open(run_context.process_log, O_WRONLY | O_APPEND);
    if (log >= 0) {
        if (system_file_may_grow(log, sizeof *entry)) {
            system_write_all(log, entry, sizeof *entry);
        }
        system_close(log);
    }
    errno = saved_errno;
}

void process_log_start(enum process_log_event event)
{
    if (process_log_is_on()) {
        append(&(struct process_log_entry){.event = (int32_t)event, .pid = getpid()},
               (const char *)getauxval(AT_EXECFN));
    }
}

void process_log_end(pid_t child, int wait_status)
{
    if (process_log_is_on() && child > 0 && (WIFEXITED(wait_status) || WIFSIGNALED(wait_status))) {
        struct process_log_entry entry = {
            .event = PROCESS_LOG_END, .pid = child, .wait_status = wait_status};
        append(&entry, run_context.program);
    }
}

bool process_log_wants_profile(void)
{
    static const char *const system_folders[] = {"/usr/bin/", "/usr/sbin/", "/usr/lib",
                                                 "/bin/",     "/sbin/",     "/lib"};
    char executable[16] = "";

    if (!process_log_is_on() || readlink("/proc/self/exe", executable, sizeof executable - 1) < 0) {
        return false;
    }
    for (size_t i = 0; i < sizeof system_folders / sizeof system_folders[0]; i++) {
        if (strncmp(executable, system_folders[i], strlen(system_folders[i])) == 0) {
            return false;
        }
    }
    return true;
}
