#include "tools/suite/jobs.h"

#include "include/settings_table.h"
#include "preload/support/programs.h"
#include "tools/suite/endings.h"
#include "tools/suite/environment.h"
#include "tools/suite/machine.h"
#include "tools/suite/profiles.h"
#include "tools/suite/script.h"
#include "tools/suite/tree.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* As shells have them. */
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    LINE_BYTES = 1024,
};

#define BUILD_OUTPUT "build.txt"
#define RUN_OUTPUT "stdout.txt"
#define RUN_ERRORS "stderr.txt"

struct job {
    const struct suite *suite;
    const struct step *step;
    const char *folder;
    int64_t footprint_bytes;
    struct pool *pool;
};

static bool is_crash(int wait_status)
{
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                                  SIGSYS,  SIGTRAP, SIGXCPU, SIGXFSZ};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == signals[i]) {
            return true;
        }
    }
    return false;
}

static bool could_not_start(int wait_status)
{
    return WIFEXITED(wait_status) && (WEXITSTATUS(wait_status) == EXIT_NOT_EXECUTABLE ||
                                      WEXITSTATUS(wait_status) == EXIT_NOT_FOUND);
}

static bool is_failure(const struct suite *suite, const struct ending *end,
                       const struct process_log_entry *start)
{
    int status = end->entry.wait_status;
    bool is_subshell = start && start->event == PROCESS_LOG_FORK;

    if (is_crash(status)) {
        return true;
    }
    /* A program that starts others has looked at their status, and answers for them. */
    if (!end->is_ours && !program_is_shell(end->entry.program)) {
        return false;
    }
    /* After `helper & kill $!`, the child may be gone before it has told us its name. */
    if (!start && !end->was_stopped && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) {
        return false;
    }
    if (start && script_is_helper(suite, start->program)) {
        return false;
    }
    return !is_subshell || could_not_start(status);
}

static const char *describe(struct pool *pool, const struct ending *end,
                            const struct process_log_entry *start)
{
    bool has_name = start && (start->event == PROCESS_LOG_EXEC || is_crash(end->entry.wait_status));
    const char *name = has_name ? basename(start->program) : "a command";

    if (end->was_stopped) {
        return pool_format(pool, "%s was still running when the script ended", name);
    }
    if (!has_name && could_not_start(end->entry.wait_status)) {
        return "a command was not found or could not be started";
    }
    return pool_format(pool, "%s %s", name, endings_describe(pool, end->entry.wait_status));
}

/* Leaves out the command itself. */
static void verdict_on_endings(const struct suite *suite, const struct endings *endings,
                               pid_t command, struct step_outcome *outcome)
{
    struct pool pool = {0};

    for (size_t i = 0; i < endings->count && outcome->status == RUN_OK; i++) {
        const struct ending *end = &endings->items[i];
        if (end->entry.event != PROCESS_LOG_END || end->entry.wait_status == 0 ||
            (end->is_ours && end->entry.pid == command)) {
            continue;
        }
        const struct process_log_entry *start = endings_start_of(endings, end);
        if (is_failure(suite, end, start)) {
            step_fail(outcome, "%s", describe(&pool, end, start));
        }
    }
    pool_free(&pool);
}

/* A shell starts no process for a command that it cannot find, and only says so. */
static void verdict_on_shell_errors(const char *stderr_path, struct step_outcome *outcome)
{
    static const char pattern[] =
        "^[^:]*(/" SCRIPT_NAME "|\\.sh): (line )?[0-9]+: .*(not found|cannot (open|create|execute)|"
        "can't cd|No such file|Permission denied)";
    FILE *stream = fopen(stderr_path, "re");
    char line[LINE_BYTES];
    regex_t complaint;

    if (!stream) {
        return;
    }
    if (regcomp(&complaint, pattern, REG_EXTENDED | REG_NOSUB) == 0) {
        while (outcome->status == RUN_OK && fgets(line, sizeof line, stream)) {
            line[strcspn(line, "\n")] = '\0';
            if (regexec(&complaint, line, 0, NULL, 0) == 0) {
                step_fail(outcome, "%s", line);
            }
        }
        regfree(&complaint);
    }
    fclose(stream);
}

static const char *file_of(const struct job *job, const char *name)
{
    return pool_format(job->pool, "%s/%s", job->folder, name);
}

static bool redirect(int stream, const char *path, struct step_outcome *outcome)
{
    int flags = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
    /* A script or a build may echo its commands, with their secrets. */
    int descriptor = open(path, flags, S_IRUSR | S_IWUSR);

    if (descriptor < 0 || dup2(descriptor, stream) < 0) {
        return step_fail(outcome, "cannot open %s: %s", path, strerror(errno));
    }
    if (descriptor != stream) {
        close(descriptor);
    }
    return true;
}

static bool enter_benchmark(const struct job *job, const char *output, const char *errors,
                            struct step_outcome *outcome)
{
    const char *source = paths_real(job->pool, step_source(job->pool, job->step));

    if (chdir(source) != 0) {
        return step_fail(outcome, "cannot enter %s: %s", source, strerror(errno));
    }
    setenv("PWD", source, true);
    return redirect(STDIN_FILENO, "/dev/null", outcome) &&
           redirect(STDOUT_FILENO, file_of(job, output), outcome) &&
           redirect(STDERR_FILENO, file_of(job, errors), outcome);
}

static void build(const void *request, void *answer)
{
    const struct job *job = request;
    struct step_outcome *outcome = answer;
    const char *flags = getenv("GNUMAKEFLAGS");
    const char *kept = file_of(job, BUILD_OUTPUT) + strlen(job->suite->results) + 1;
    struct words command = {0};
    struct endings ends = {0};

    /* make does not know that flags have changed, and would keep another variant's executable. */
    setenv("GNUMAKEFLAGS", pool_format(job->pool, "-B %s", flags ? flags : ""), true);
    environment_apply(job->step->variant);
    words_split(job->pool, &command, "/bin/sh -c");
    words_add(job->pool, &command, job->step->variant->build);
    if (!enter_benchmark(job, BUILD_OUTPUT, BUILD_OUTPUT, outcome)) {
        return;
    }
    struct tree_result result = tree_run(command, job->suite->build_timeout_s, &ends);
    if (result.start_error != 0) {
        step_fail(outcome, "cannot start the build: %s", strerror(result.start_error));
    } else if (result.timed_out) {
        step_fail(outcome, "the build took over %g s; see %s", job->suite->build_timeout_s, kept);
    } else if (result.wait_status != 0) {
        step_fail(outcome, "the build %s; see %s", endings_describe(job->pool, result.wait_status),
                  kept);
    }
    free(ends.items);
}

static bool write_file(const char *path, const char *text, struct step_outcome *outcome)
{
    return paths_write_text(path, text) ||
           step_fail(outcome, "cannot write %s: %s", path, strerror(errno));
}

static bool hold_memory_back(const struct job *job, struct step_outcome *outcome)
{
    int64_t left_bytes =
        (int64_t)((double)job->footprint_bytes * 100 / (double)job->step->variant->percent);
    struct gpu_hold hold = {0};

    if (!machine_hold_gpu_memory(left_bytes, &hold, outcome)) {
        return false;
    }
    const char *figures =
        pool_format(job->pool,
                    "footprint_bytes %" PRId64 "\nleft_bytes %" PRId64 "\ncontext_bytes %" PRId64
                    "\nheld_bytes %" PRId64 "\n",
                    job->footprint_bytes, left_bytes, hold.context_bytes, hold.held_bytes);
    return write_file(file_of(job, "memory.txt"), figures, outcome);
}

/* In the run's folder, which ranks on other nodes can reach too. */
static bool start_list(const char *variable, const char *path, struct step_outcome *outcome)
{
    setenv(variable, path, true);
    return write_file(path, "", outcome);
}

/* The most telling cause comes first. */
static void judge(const struct job *job, struct words command, struct tree_result result,
                  const struct endings *endings, struct step_outcome *outcome)
{
    const char *name = job->suite->launcher.count > 0 ? command.items[0] : "the script";

    if (result.start_error != 0) {
        step_fail(outcome, "cannot run %s: %s", command.items[0], strerror(result.start_error));
    } else if (result.timed_out) {
        step_fail(outcome, "stopped after %g s", job->suite->timeout_s);
        outcome->status = RUN_TIMEOUT;
    }
    verdict_on_shell_errors(file_of(job, RUN_ERRORS), outcome);
    verdict_on_endings(job->suite, endings, result.pid, outcome);
    if (result.wait_status != 0) {
        step_fail(outcome, "%s %s", name, endings_describe(job->pool, result.wait_status));
    }
    profiles_sort_out(job->suite, job->folder, endings, outcome);
}

static void run(const void *request, void *answer)
{
    const struct job *job = request;
    struct step_outcome *outcome = answer;
    const char *recording_list = file_of(job, ".recordings");
    const char *process_log = file_of(job, ".processes");
    struct endings endings = {0};

    environment_apply(job->step->variant);
    if ((job->step->variant->original && !hold_memory_back(job, outcome)) ||
        !enter_benchmark(job, RUN_OUTPUT, RUN_ERRORS, outcome) ||
        !start_list(INTERNAL_RECORDING_LIST, recording_list, outcome) ||
        !start_list(INTERNAL_PROCESS_LOG, process_log, outcome)) {
        return;
    }
    struct words command = environment_prepare_run(job->pool, job->suite, job->step,
                                                   file_of(job, RESULTS_PROFILES_FOLDER));
    if (command.count == 0) {
        step_fail(outcome, "the library cannot be preloaded; see " RUN_ERRORS);
        return;
    }
    struct tree_result result = tree_run(command, job->suite->timeout_s, &endings);
    outcome->wall_ns = result.wall_ns;
    if (result.interrupted) {
        step_fail(outcome, "interrupted");
    } else if (!endings_add_log(&endings, process_log)) {
        step_fail(outcome, "the log of its processes is lost");
    } else {
        profiles_finish_leftovers(recording_list, &endings);
        judge(job, command, result, &endings, outcome);
    }
    unlink(recording_list);
    unlink(process_log);
    free(endings.items);
}

static struct step_outcome in_worker(worker_job *work, struct job job)
{
    struct step_outcome outcome = {.wall_ns = MISSING};
    struct pool pool = {0};

    job.pool = &pool;
    job.folder = step_folder(&pool, job.suite, job.step);
    if (!worker_run(work, &job, &outcome, sizeof outcome)) {
        step_fail(&outcome, "the process that looked after it died");
    }
    pool_free(&pool);
    return outcome;
}

struct step_outcome job_build(const struct suite *suite, const struct step *step)
{
    return in_worker(build, (struct job){.suite = suite, .step = step});
}

struct step_outcome job_run(const struct suite *suite, const struct step *step,
                            int64_t footprint_bytes)
{
    return in_worker(
        run, (struct job){.suite = suite, .step = step, .footprint_bytes = footprint_bytes});
}
