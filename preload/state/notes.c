#include "preload/state/notes.h"

#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/support/descriptors.h"
#include "preload/support/plain_text.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define PREFIX "profshim: "
#define NULL_DEVICE makedev(1, 3)

enum {
    LINE_BYTES = 1024
};

static struct stat original_stderr;
static _Atomic int stderr_copy = -1;
static bool bad_settings_muted;

/* A file that is opened again has its own position, and only appending keeps two writers apart. */
static bool may_be_reopened(void)
{
    return !S_ISREG(original_stderr.st_mode) ||
           (syscall(SYS_fcntl, STDERR_FILENO, F_GETFL) & O_APPEND);
}

void notes_find_stderr(bool keep_copy)
{
    if (fstat(STDERR_FILENO, &original_stderr) != 0) {
        original_stderr = (struct stat){0};
    }
    stderr_copy = keep_copy ? descriptor_copy(STDERR_FILENO) : -1;
    if (keep_copy) {
        run_context_pass_on_stderr(may_be_reopened() ? stderr_copy : -1);
    }
}

static bool is_original_stderr(int descriptor)
{
    struct stat file;

    return fstat(descriptor, &file) == 0 && file.st_dev == original_stderr.st_dev &&
           file.st_ino == original_stderr.st_ino;
}

void notes_let_go_of_pipe(void)
{
    bool has_reader = S_ISFIFO(original_stderr.st_mode) || S_ISSOCK(original_stderr.st_mode);

    if (has_reader && descriptor_is_listed(stderr_copy) && descriptors_belong_to_caller()) {
        descriptor_release(atomic_exchange(&stderr_copy, -1));
    }
}

static int own_stderr(void)
{
    int copy = stderr_copy;

    if (descriptor_is_ours(copy) && is_original_stderr(copy)) {
        return copy;
    }
    if (is_original_stderr(STDERR_FILENO)) {
        return STDERR_FILENO;
    }
    return is_original_stderr(STDOUT_FILENO) ? STDOUT_FILENO : -1;
}

static int reopen_first_stderr(int number)
{
    char path[64];
    struct stat file;

    snprintf(path, sizeof path, "/proc/%d/fd/%d", run_context.first_pid, number);
    return stat(path, &file) == 0 && run_context_is_first_stderr(&file)
               ? system_open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY)
               : -1;
}

int notes_open_stderr(bool *is_new)
{
    bool is_silenced = S_ISCHR(original_stderr.st_mode) && original_stderr.st_rdev == NULL_DEVICE;

    *is_new = false;
    if (run_context.shares_stderr || run_context.starts_ranks) {
        return own_stderr();
    }
    /* Whoever redirected this process's stderr may take our words for the program's. */
    if (is_silenced || run_context.first_stderr_copy < 0) {
        return -1;
    }
    int descriptor = reopen_first_stderr(run_context.first_stderr_copy);
    /* A shell that redirects a command's stderr keeps its own on a number from 10. */
    for (int number = STDERR_FILENO; descriptor < 0 && number < 2 * SHELL_DESCRIPTORS; number++) {
        descriptor = reopen_first_stderr(number);
    }
    *is_new = descriptor >= 0;
    return descriptor;
}

void notes_mute_bad_settings(void)
{
    bad_settings_muted = true;
}

void notes_restart_in_child(void)
{
    stderr_copy = -1;
    bad_settings_muted = true;
}

/* A closed pipe or a file at its size limit raises a signal, which must not reach the program. */
static void print_without_signals(const char *line, size_t bytes)
{
    signal_mask fatal = SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ);
    signal_mask before = system_change_signal_mask(SIG_BLOCK, fatal);
    bool is_new = false;
    int descriptor = notes_open_stderr(&is_new);

    if (descriptor >= 0 && !descriptor_write_unless_stuck(descriptor, line, bytes) &&
        (errno == EPIPE || errno == EFBIG)) {
        syscall(SYS_rt_sigtimedwait, &fatal, NULL, &(struct timespec){0}, sizeof fatal);
    }
    if (is_new) {
        system_close(descriptor);
    }
    system_change_signal_mask(SIG_SETMASK, before);
}

__attribute__((format(printf, 3, 0))) static void say(enum text_role role, bool print,
                                                      const char *format, va_list arguments)
{
    char line[LINE_BYTES] = PREFIX;
    char *text = line + strlen(PREFIX);
    int saved_errno = errno;

    vsnprintf(text, sizeof line - strlen(PREFIX), format, arguments);
    plain_text_clean(text, "");
    if (recording) {
        recording_add_text(role, text);
    }
    if (print) {
        size_t length = strlen(line);
        line[length] = '\n';
        print_without_signals(line, length + 1);
    }
    errno = saved_errno;
}

void note_add(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(TEXT_NOTE, false, format, arguments);
    va_end(arguments);
}

void note_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(TEXT_WARNING, run_context.rank <= 0, format, arguments);
    va_end(arguments);
}

void note_bad_setting(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(TEXT_WARNING, run_context.rank <= 0 && !bad_settings_muted, format, arguments);
    va_end(arguments);
}
