#include "preload/core/reporter.h"

#include "preload/core/notes.h"
#include "preload/core/outputs.h"
#include "preload/core/recording.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    CHILD_STACK_BYTES = 32 << 10,
    CANNOT_RUN = 127,
    MAX_WORDS = 6,
    TOOL_DESCRIPTORS = 128,
    /* An output may be named as /dev/fd/9. */
    SHELL_DESCRIPTORS = 10,
};

struct child_stacks {
    _Alignas(16) char guardian[CHILD_STACK_BYTES];
    _Alignas(16) char tool[CHILD_STACK_BYTES];
};

/* Shared with the two children, which run in our memory while this thread waits. */
struct errand {
    /* The tool's arguments from its own name on, ended by NULL. */
    const char *words[MAX_WORDS + 2];
    bool sends_recording;
    /* Receives the tool's output. With NULL, that goes where its errors go. */
    char *answer;
    size_t answer_capacity;
    size_t answer_bytes;
    int report_descriptor;
    int tool_status;
    struct child_stacks *stacks;
};

static char library_path[PATH_MAX];
static char tool_path[PATH_MAX + sizeof "/../bin/profshim"];
/* The tool may need it to find its libraries. Nothing else of the program's is passed on. */
static char *tool_environment[2];

void reporter_prepare(void)
{
    static const char *const places[] = {"profshim", "../bin/profshim"};
    const char *search_path = libc()->getenv("LD_LIBRARY_PATH");
    Dl_info library;

    if (search_path && asprintf(&tool_environment[0], "LD_LIBRARY_PATH=%s", search_path) < 0) {
        tool_environment[0] = NULL;
    }
    if (!dladdr(library_path, &library) || !realpath(library.dli_fname, library_path)) {
        return;
    }
    int folder_length = (int)(strrchr(library_path, '/') - library_path);
    for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
        snprintf(tool_path, sizeof tool_path, "%.*s/%s", folder_length, library_path, places[i]);
        if (access(tool_path, X_OK) == 0) {
            return;
        }
    }
}

const char *reporter_library_path(void)
{
    return library_path;
}

bool reporter_is_this_program(void)
{
    struct stat program;
    struct stat tool;

    return stat("/proc/self/exe", &program) == 0 && stat(tool_path, &tool) == 0 &&
           program.st_dev == tool.st_dev && program.st_ino == tool.st_ino;
}

static void copy_descriptor(int from, int to)
{
    if (from != to) {
        syscall(SYS_dup3, from, to, 0);
    }
}

static int become_tool(void *argument)
{
    const struct errand *errand = argument;

    if (!errand->answer) {
        copy_descriptor(STDERR_FILENO, STDOUT_FILENO);
    }
    syscall(SYS_execve, tool_path, errand->words, tool_environment);
    return CANNOT_RUN;
}

/* Other threads may still be appending, so the header that is sent fixes the length. */
static void send_recording(int descriptor)
{
    struct recording_header header = *recording;

    atomic_thread_fence(memory_order_acquire);
    if (system_write_all(descriptor, &header, sizeof header)) {
        recording_send(descriptor, sizeof header, header.used_bytes);
    }
}

/* Reads to the end even if it does not fit, or the tool would never finish writing. */
static void receive_answer(struct errand *errand, int descriptor)
{
    char piece[1024];

    for (ssize_t got; (got = system_read(descriptor, piece, sizeof piece)) > 0;) {
        if (errand->answer_bytes + (size_t)got < errand->answer_capacity) {
            memcpy(errand->answer + errand->answer_bytes, piece, (size_t)got);
        }
        errand->answer_bytes += (size_t)got;
    }
}

static int wait_for(pid_t child)
{
    int status = -1;

    while (child > 0 && syscall(SYS_wait4, child, &status, __WALL, NULL) < 0 && errno == EINTR) {
    }
    return status;
}

/* The program may have used up its descriptors, and the tool needs some. */
static void free_highest_descriptors(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    for (rlim_t freed = 1; freed <= TOOL_DESCRIPTORS && freed + SHELL_DESCRIPTORS <= limit.rlim_cur;
         freed++) {
        system_close((int)(limit.rlim_cur - freed));
    }
}

/* exec makes any process signal its parent when it ends, so the tool needs a parent of ours. */
static int look_after_tool(void *argument)
{
    struct errand *errand = argument;
    int ends[2];

    libc()->sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (errand->report_descriptor >= 0) {
        copy_descriptor(errand->report_descriptor, STDERR_FILENO);
    } else {
        system_close(STDERR_FILENO);
        copy_descriptor((int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY), STDERR_FILENO);
    }
    free_highest_descriptors();
    /* The pipe takes these two numbers, however many files the program has open. */
    system_close(STDIN_FILENO);
    system_close(STDOUT_FILENO);
    if (pipe(ends) != 0) {
        return 0;
    }
    pid_t tool = clone(become_tool, errand->stacks->tool + CHILD_STACK_BYTES,
                       CLONE_VM | CLONE_VFORK | SIGCHLD, errand);
    if (errand->answer) {
        system_close(ends[1]);
        receive_answer(errand, ends[0]);
    } else {
        system_close(ends[0]);
        if (errand->sends_recording) {
            send_recording(ends[1]);
        }
        system_close(ends[1]);
    }
    errand->tool_status = wait_for(tool);
    return 0;
}

static void run_errand(struct errand *errand)
{
    errand->tool_status = -1;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    wait_for(clone(look_after_tool, errand->stacks->guardian + CHILD_STACK_BYTES,
                   CLONE_VM | CLONE_VFORK, errand));
    system_change_signal_mask(SIG_SETMASK, mask);
}

static const char *cause_of_failure(void)
{
    return access(tool_path, X_OK) == 0 ? "the profshim tool did not finish"
                                        : "no profshim tool beside the library";
}

/* "-" stands for this process's recording. */
static void run_tool(const char *input, const char *kept_path)
{
    static struct child_stacks stacks;
    struct errand errand = {
        .words = {tool_path, "finish", input},
        .sends_recording = strcmp(input, "-") == 0,
        .report_descriptor = outputs_may_print() ? notes_stderr() : -1,
        .stacks = &stacks,
    };

    run_errand(&errand);
    /* A tool that ran to its end has explained any failure itself. */
    if (WIFEXITED(errand.tool_status) && WEXITSTATUS(errand.tool_status) != CANNOT_RUN) {
        return;
    }
    const char *cause = cause_of_failure();
    if (kept_path[0] != '\0') {
        note_warn("no report: %s; run `profshim report %s`", cause, kept_path);
    } else {
        note_warn("no report: %s; run `profshim doctor`", cause);
    }
}

void reporter_report_own(void)
{
    run_tool("-", outputs_recording_path());
}

void reporter_report_earlier(const char *recording_path, bool leaves_report)
{
    struct recording_header header;
    int descriptor = system_open(recording_path, O_RDONLY);
    bool is_ours = system_read(descriptor, &header, sizeof header) == sizeof header &&
                   memcmp(header.magic, RECORDING_MAGIC, sizeof header.magic) == 0 &&
                   header.pid == getpid();

    system_close(descriptor);
    if (is_ours && !(header.flags & RECORDING_SIGNIFICANT)) {
        unlink(recording_path);
    } else if (is_ours && !leaves_report) {
        run_tool(recording_path, recording_path);
    }
}

const char *reporter_ask(const char *const *words, char *answer, size_t capacity)
{
    /* Not the report's stacks: another thread may end the program meanwhile. */
    struct errand errand = {
        .words = {tool_path},
        .answer = answer,
        .answer_capacity = capacity,
        .report_descriptor = notes_stderr(),
        .stacks = system_allocate(sizeof(struct child_stacks)),
    };

    if (!errand.stacks) {
        return system_error_text(ENOMEM);
    }
    for (int i = 0; i < MAX_WORDS && words[i]; i++) {
        errand.words[i + 1] = words[i];
    }
    run_errand(&errand);
    system_free(errand.stacks, sizeof *errand.stacks);
    if (errand.tool_status != 0) {
        return cause_of_failure();
    }
    if (errand.answer_bytes >= capacity) {
        return "the profshim tool's answer is too long";
    }
    answer[errand.answer_bytes] = '\0';
    return NULL;
}
