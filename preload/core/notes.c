#include "preload/core/notes.h"

#include "preload/core/lineage.h"
#include "preload/core/recording.h"
#include "preload/support/descriptors.h"
#include "preload/support/plain_text.h"
#include "preload/support/system.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PREFIX "profshim: "

enum {
    LINE_BYTES = 1024
};

static struct stat original_stderr;
static _Atomic int stderr_copy = -1;
static bool bad_settings_muted;

void notes_find_stderr(bool keep_copy)
{
    if (fstat(STDERR_FILENO, &original_stderr) != 0) {
        original_stderr = (struct stat){0};
    }
    stderr_copy = keep_copy ? descriptor_copy(STDERR_FILENO) : -1;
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

int notes_stderr(void)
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

    if (!system_write_all(notes_stderr(), line, bytes) && (errno == EPIPE || errno == EFBIG)) {
        syscall(SYS_rt_sigtimedwait, &fatal, NULL, &(struct timespec){0}, sizeof fatal);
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
    say(TEXT_WARNING, lineage.rank <= 0, format, arguments);
    va_end(arguments);
}

void note_bad_setting(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(TEXT_WARNING, lineage.rank <= 0 && !bad_settings_muted, format, arguments);
    va_end(arguments);
}

void note_loss(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(TEXT_WARNING, lineage.rank > 0 || !bad_settings_muted, format, arguments);
    va_end(arguments);
}
