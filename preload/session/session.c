#include "preload/session/session.h"

#include "preload/events/events.h"
#include "preload/events/process_events.h"
#include "preload/output/ending.h"
#include "preload/output/outputs.h"
#include "preload/output/predecessor.h"
#include "preload/output/process_log.h"
#include "preload/output/reporter.h"
#include "preload/recorder/recorder.h"
#include "preload/sampler/sampler.h"
#include "preload/session/series.h"
#include "preload/session/threads.h"
#include "preload/state/capture.h"
#include "preload/state/module_records.h"
#include "preload/state/notes.h"
#include "preload/state/run_context.h"
#include "preload/state/settings.h"
#include "preload/support/checkers.h"
#include "preload/support/clock.h"
#include "preload/support/descriptors.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"
#include "preload/support/secrets.h"
#include "preload/support/state_folder.h"
#include "preload/unwind/rule_finder.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    COMMAND_BYTES = 4096,
    FINISHING_STACK_BYTES = 64 << 10,
};

static pid_t measured_pid;
static bool measures_child;
static uint64_t cpu_at_start_ns;

static void read_command(char command[COMMAND_BYTES])
{
    static char arguments[2 * COMMAND_BYTES];
    size_t length = system_read_file("/proc/self/cmdline", arguments, sizeof arguments);

    /* A word that is cut short may have lost what marks it as a secret, such as a URL's @. */
    if (length == sizeof arguments - 1) {
        while (length > 0 && !strchr(" \n", arguments[length - 1])) {
            arguments[--length] = '\0';
        }
    }
    length = secrets_hide_in_arguments(arguments, length, command, COMMAND_BYTES);
    /* The program may wipe its own copy, so that a core dump has none. */
    explicit_bzero(arguments, sizeof arguments);
    for (size_t i = 0; i + 1 < length; i++) {
        if (command[i] == '\0') {
            command[i] = ' ';
        }
    }
}

static void record_command(void)
{
    static char command[COMMAND_BYTES];

    /* The child of a fork has it already. */
    if (command[0] == '\0') {
        read_command(command);
    }
    recording_add_text(TEXT_COMMAND, command);
}

static void describe_process(void)
{
    struct utsname system = {0};

    uname(&system);
    measured_pid = getpid();
    recording->pid = measured_pid;
    recording->rank = run_context.rank;
    recording->sample_hz = settings_sample_hz();
    recording_add_text(TEXT_PROGRAM, run_context.program);
    recording_add_text(TEXT_HOST, system.nodename);
    record_command();
    events_describe();
    runtimes_explain_choice();
    capture_describe();
    trace_file_start(settings_is_on(SETTING_TRACE));
    outputs_choose(&(struct pattern_values){
        .program = run_context.program,
        .host = system.nodename,
        .folder = run_context.folder,
        .pid = measured_pid,
        .rank = run_context.rank,
    });
}

static void start_clocks(void)
{
    recording->start_unix_ns = system_clock_ns(CLOCK_REALTIME);
    recording->start_ticks = clock_ticks();
    cpu_at_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    recording_heartbeat();
}

static void before_fork(void)
{
    rules_before_fork();
    papi_library_before_fork();
    /* A signal handler may fork from inside our bookkeeping, and its child may return there. */
    measures_child = session_running && !(current_thread && current_thread->busy);
}

static void after_fork_in_parent(void)
{
    papi_library_after_fork(false);
    rules_after_fork(false);
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;

    papi_library_after_fork(true);
    rules_after_fork(true);
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    run_context.is_first = false;
    process_log_start(PROCESS_LOG_FORK);
    descriptors_release_all();
    notes_restart_in_child();
    module_records_forget();
    if (measures_child && recording_start()) {
        describe_process();
        start_clocks();
        threads_restart_in_child();
        process_events_restart_in_child();
        series_restart_in_child();
        session_running = true;
    } else {
        session_running = false;
        current_thread = NULL;
        trace_file_start(false);
        recording_abandon();
    }
    FOR_EACH_RUNTIME (runtime) {
        if (!runtime->is_left_out && runtime->after_fork) {
            runtime->after_fork();
        }
    }
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

bool session_watch_forks(void)
{
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    static bool failed;

    if (!atomic_flag_test_and_set(&tried)) {
        failed = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0;
    }
    return !failed;
}

static void claim_first_outputs(void)
{
    if (run_context.earlier_recording[0] != '\0') {
        reporter_report_earlier(run_context.earlier_recording, run_context.pass > 0);
    } else {
        outputs_start_report();
    }
    outputs_claim();
    run_context_pass_on_recording(outputs_recording_path());
}

/* Its ranks are the run. It may have replaced a program that was measured, such as `env`. */
static void stand_aside_for_ranks(void)
{
    notes_find_stderr(false);
    if (run_context.earlier_recording[0] != '\0') {
        reporter_report_earlier(run_context.earlier_recording, run_context.pass > 0);
    }
    outputs_tell_run();
}

static void start(void)
{
    reporter_prepare();
    if (reporter_is_this_program()) {
        return;
    }
    clock_start();
    run_context_read();
    state_folder_read_environment();
    process_log_start(PROCESS_LOG_EXEC);
    if (run_context.starts_ranks) {
        stand_aside_for_ranks();
        return;
    }
    if (checkers_find()) {
        notes_find_stderr(false);
        note_warn("not profiling %s: build it without -fsanitize=%s", program_invocation_short_name,
                  checkers_find());
        return;
    }
    notes_find_stderr(run_context.is_first);
    if (!recording_start() || !threads_start() || !ending_watch_exit(session_finish) ||
        !session_watch_forks()) {
        note_warn("not profiling: out of memory; raise `ulimit -v`");
        return;
    }
    settings_read();
    runtimes_choose();
    capture_start(settings_is_on(SETTING_CAPTURE));
    const char *no_unwinder = rule_finder_start();
    if (no_unwinder) {
        note_bad_setting("call sites are unknown: %s; install libunwind8", no_unwinder);
    }
    if (access("/proc/self", F_OK) != 0) {
        note_bad_setting("functions and call sites are unknown: /proc is not mounted; mount it");
    }
    events_choose();
    describe_process();
    start_clocks();
    if (run_context.is_first) {
        claim_first_outputs();
    } else if (process_log_wants_profile()) {
        outputs_claim();
    }
    predecessor_report();
    sampler_start(settings_sample_hz(), events_plan()->group_count > 1, threads_adopt_in_handler);
    threads_adopt(0);
    /* Again, now without our own start-up. The first time was for a kill in between. */
    start_clocks();
    process_events_start();
    series_start();
    running_flag_clear_in_children();
    session_running = true;
}

bool session_start(void)
{
    static atomic_bool tried;

    if (!tried && !atomic_exchange(&tried, true)) {
        int saved_errno = errno;
        struct loader_error *error = loader_error_set_aside();
        start();
        loader_error_put_back(error);
        errno = saved_errno;
    }
    return session_running;
}

struct thread_state *session_adopt_thread(size_t stack_bytes)
{
    if (!session_start()) {
        return NULL;
    }
    if (!current_thread) {
        int saved_errno = errno;
        threads_adopt(stack_bytes);
        errno = saved_errno;
    }
    return current_thread;
}

bool session_start_runtime(struct runtime *runtime)
{
    bool is_followed = session_start() && !runtime->is_left_out;

    if (is_followed && !runtime->has_started && !atomic_exchange(&runtime->has_started, true)) {
        int saved_errno = errno;
        if (runtime->start) {
            runtime->start();
        }
        errno = saved_errno;
    }
    return is_followed;
}

static bool is_measured_process(void)
{
    return session_running && getpid() == measured_pid;
}

void session_end_main(void)
{
    int saved_errno = errno;

    if (!is_measured_process()) {
        return;
    }
    if (current_thread) {
        recorder_end_all(current_thread);
    }
    FOR_EACH_RUNTIME (runtime) {
        if (runtime->has_started && runtime->end_main) {
            runtime->end_main();
        }
    }
    errno = saved_errno;
}

static void record_usage(void)
{
    struct rusage usage;
    struct record_usage *record =
        getrusage(RUSAGE_SELF, &usage) == 0 ? recording_append(sizeof *record) : NULL;

    if (record) {
        record->peak_threads = threads_peak_count();
        record->peak_resident_bytes = (uint64_t)usage.ru_maxrss << 10;
        record->faulted_bytes = (uint64_t)usage.ru_minflt * (uint64_t)getpagesize();
        recording_publish(record, RECORD_USAGE);
    }
}

static void finish(void *status)
{
    int exit_status = *(const int *)status;

    sampler_stop();
    outputs_require_report_by_cpu();
    if (!recording_is_settled()) {
        return;
    }
    if (current_thread) {
        recorder_end_all(current_thread);
    }
    series_finish();
    process_events_finish();
    threads_finish();
    record_usage();
    recording->cpu_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start_ns;
    recording->exit_status = exit_status & 0xff;
    recording_heartbeat();
    recording_set_flag(RECORDING_FINISHED);
    module_records_check_at_exit();
    outputs_follow_working_folder();
    /* `profshim run` merges the passes' recordings. */
    if (run_context.pass == 0 || outputs_recording_path()[0] == '\0') {
        reporter_report_own();
    }
}

/* The caller may be a signal handler on a small stack. */
void session_finish(int exit_status)
{
    static _Alignas(16) char stack[FINISHING_STACK_BYTES];
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    FOR_EACH_RUNTIME (runtime) {
        if (runtime->has_started && runtime->finish && is_measured_process()) {
            runtime->finish();
        }
    }
    if (is_measured_process() && ending_begin(mask)) {
        session_running = false;
        machine_call_on_stack(finish, &exit_status, stack + sizeof stack);
        ending_complete();
    }
    ending_give_way();
    system_change_signal_mask(SIG_SETMASK, mask);
}
