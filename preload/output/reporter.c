#include "preload/output/reporter.h"

#include "preload/output/ending.h"
#include "preload/output/outputs.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/support/clock.h"
#include "preload/support/descriptors.h"
#include "preload/support/libc.h"
#include "preload/support/state_folder.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    CHILD_STACK_BYTES = 32 << 10,
    CANNOT_RUN = 127,
    MAX_WORDS = 6,
    TOOL_DESCRIPTORS = 128,
};

struct child_stacks {
    _Alignas(16) char guardian[CHILD_STACK_BYTES];
    _Alignas(16) char tool[CHILD_STACK_BYTES];
};

/* In a shared mapping, since under valgrind a child gets only a copy of our other memory. */
struct outcome {
    int tool_status;
    size_t answer_bytes;
    char answer[];
};

/* Shared with the two children, which run in our memory while this thread waits. */
struct errand {
    /* The tool's arguments from its own name on, ended by NULL. */
    const char *words[MAX_WORDS + 2];
    bool sends_recording;
    /* For the tool's output. With 0, it has the program's, which a report may be sent to. */
    size_t answer_capacity;
    bool may_print;
    /* The tool reads the first, which is its standard input, or writes to the second. */
    int pipe_ends[2];
    struct outcome *outcome;
    struct child_stacks *stacks;
};

static char library_path[PATH_MAX];
static char tool_path[PATH_MAX + sizeof "/../bin/profshim"];
/* For the tool's libraries and the state folder. Nothing else of the program's is passed on. */
static const char *const passed_variables[] = {"LD_LIBRARY_PATH", "HOME", STATE_VARIABLE};
static char *tool_environment[sizeof passed_variables / sizeof passed_variables[0] + 1];

static void copy_environment(void)
{
    char **entry = tool_environment;

    for (size_t i = 0; i < sizeof passed_variables / sizeof passed_variables[0]; i++) {
        const char *value = libc()->getenv(passed_variables[i]);
        entry += value && asprintf(entry, "%s=%s", passed_variables[i], value) >= 0;
    }
    *entry = NULL;
}

void reporter_prepare(void)
{
    static const char *const places[] = {"profshim", "../bin/profshim"};
    Dl_info library;

    copy_environment();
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

    return (stat("/proc/self/exe", &program) == 0 ||
            stat((const char *)getauxval(AT_EXECFN), &program) == 0) &&
           stat(tool_path, &tool) == 0 && program.st_dev == tool.st_dev &&
           program.st_ino == tool.st_ino;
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

    if (errand->answer_capacity > 0) {
        copy_descriptor(errand->pipe_ends[1], STDOUT_FILENO);
    } else if (errand->pipe_ends[1] == STDOUT_FILENO) {
        copy_descriptor(STDERR_FILENO, STDOUT_FILENO);
    } else {
        system_close(errand->pipe_ends[1]);
    }
    /* The program may have forbidden the CPU's clock, which the loader reads. */
    if (clock_counter_is_forbidden()) {
        syscall(SYS_prctl, PR_SET_TSC, PR_TSC_ENABLE);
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
static void receive_answer(const struct errand *errand, int descriptor)
{
    struct outcome *outcome = errand->outcome;
    char piece[1024];

    for (ssize_t got; (got = system_read(descriptor, piece, sizeof piece)) > 0;) {
        if (outcome->answer_bytes + (size_t)got < errand->answer_capacity) {
            memcpy(outcome->answer + outcome->answer_bytes, piece, (size_t)got);
        }
        outcome->answer_bytes += (size_t)got;
    }
}

static int wait_for(pid_t child)
{
    int status = -1;

    while (child > 0 && syscall(SYS_wait4, child, &status, __WALL, NULL) < 0 && errno == EINTR) {
    }
    return status;
}

/* The program may have used up its descriptors. An output may be named as /dev/fd/9, though. */
static void free_highest_descriptors(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    for (rlim_t freed = 1; freed <= TOOL_DESCRIPTORS && freed + SHELL_DESCRIPTORS <= limit.rlim_cur;
         freed++) {
        system_close((int)(limit.rlim_cur - freed));
    }
}

static void choose_stderr(bool may_print)
{
    bool is_new = false;

    /* Leaves a number to open a file with. */
    system_close(STDIN_FILENO);
    int descriptor = may_print ? notes_open_stderr(&is_new) : -1;
    copy_descriptor(descriptor >= 0 ? descriptor : system_open("/dev/null", O_WRONLY),
                    STDERR_FILENO);
}

/* It takes the place of standard input; also of the output, if no other number is free. */
static bool make_pipe(int ends[2])
{
    system_close(STDIN_FILENO);
    if (pipe(ends) == 0) {
        return true;
    }
    system_close(STDOUT_FILENO);
    return pipe(ends) == 0;
}

/* A tool that ran to its end has explained any failure itself. */
static bool ran_to_end(int tool_status)
{
    return WIFEXITED(tool_status) && WEXITSTATUS(tool_status) != CANNOT_RUN;
}

/*
 * exec makes any process signal its parent when it ends, so the tool needs a parent of ours. The
 * two go on if the program is killed meanwhile.
 */
static int look_after_tool(void *argument)
{
    struct errand *errand = argument;
    int *ends = errand->pipe_ends;

    system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    libc()->sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    choose_stderr(errand->may_print);
    free_highest_descriptors();
    if (!make_pipe(ends)) {
        return 0;
    }
    /* Tells `profshim run` that a report is under way, for as long as this process lives. */
    if (errand->sends_recording && run_context.recording_list[0] != '\0') {
        flock(system_open(run_context.recording_list, O_RDONLY), LOCK_SH | LOCK_NB);
    }
    pid_t tool = clone(become_tool, errand->stacks->tool + CHILD_STACK_BYTES,
                       CLONE_VM | CLONE_VFORK | SIGCHLD, argument);
    if (errand->answer_capacity > 0) {
        system_close(ends[1]);
        receive_answer(errand, ends[0]);
    } else {
        system_close(ends[0]);
        if (errand->sends_recording) {
            send_recording(ends[1]);
        }
        system_close(ends[1]);
    }
    errand->outcome->tool_status = wait_for(tool);
    if (errand->sends_recording && ran_to_end(errand->outcome->tool_status)) {
        recording_set_flag(RECORDING_REPORTED);
    }
    return 0;
}

static struct outcome *map_outcome(size_t answer_capacity)
{
    void *memory = mmap(NULL, sizeof(struct outcome) + answer_capacity, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static void run_errand(struct errand *errand)
{
    errand->outcome->tool_status = -1;
    signal_mask mask = system_change_signal_mask(SIG_SETMASK, ~ending_fatal_requests());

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
    /* For a program that has left no room for another mapping. */
    static struct outcome unshared;
    struct outcome *shared = map_outcome(0);
    struct errand errand = {
        .words = {tool_path, "finish", input},
        .sends_recording = strcmp(input, "-") == 0,
        .may_print = outputs_may_print(),
        .outcome = shared ? shared : &unshared,
        .stacks = &stacks,
    };

    run_errand(&errand);
    int tool_status = errand.outcome->tool_status;
    system_free(shared, sizeof *shared);
    if (ran_to_end(tool_status)) {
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

static const char *ask(struct errand *errand, char *answer)
{
    const struct outcome *outcome = errand->outcome;

    if (!errand->stacks || !outcome) {
        return system_error_text(ENOMEM);
    }
    run_errand(errand);
    if (outcome->tool_status != 0) {
        return cause_of_failure();
    }
    if (outcome->answer_bytes >= errand->answer_capacity) {
        return "the profshim tool's answer is too long";
    }
    memcpy(answer, outcome->answer, outcome->answer_bytes + 1);
    return NULL;
}

const char *reporter_ask(const char *const *words, char *answer, size_t capacity)
{
    /* Not the report's stacks: another thread may end the program meanwhile. */
    struct errand errand = {
        .words = {tool_path},
        .answer_capacity = capacity,
        .may_print = true,
        .outcome = map_outcome(capacity),
        .stacks = system_allocate(sizeof(struct child_stacks)),
    };

    for (int i = 0; i < MAX_WORDS && words[i]; i++) {
        errand.words[i + 1] = words[i];
    }
    const char *failure = ask(&errand, answer);
    system_free(errand.stacks, sizeof *errand.stacks);
    system_free(errand.outcome, sizeof *errand.outcome + capacity);
    return failure;
}
