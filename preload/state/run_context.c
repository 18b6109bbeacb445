#include "preload/state/run_context.h"

#include "include/settings_table.h"
#include "preload/support/libc.h"
#include "preload/support/programs.h"
#include "preload/support/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define INTERNAL_FIRST_STDERR INTERNAL_PREFIX "FIRST_STDERR"
#define INTERNAL_FIRST_STDERR_COPY INTERNAL_PREFIX "FIRST_STDERR_COPY"
#define INTERNAL_FIRST_TIME INTERNAL_PREFIX "FIRST_TIME"
#define INTERNAL_PROGRAM INTERNAL_PREFIX "PROGRAM"
#define SLURM_RANK "SLURM_PROCID"
/* In place of the first pid, when the run began with a launcher. */
#define NO_PID_YET 0

struct run_context run_context;

/* MPI's come first: the ranks that mpirun starts on a node inherit one SLURM_PROCID. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             SLURM_RANK, NULL};

static void copy_variable(const char *name, char destination[PATH_MAX])
{
    const char *value = libc()->getenv(name);

    snprintf(destination, PATH_MAX, "%s", value ? value : "");
}

/* -1 unless the variable holds a number from 0 to INT_MAX. */
static int read_number(const char *name)
{
    const char *value = libc()->getenv(name);
    char *end = NULL;
    long number = value ? strtol(value, &end, 10) : -1;

    return number >= 0 && number <= INT_MAX && end != value && *end == '\0' ? (int)number : -1;
}

static void write_number(const char *name, int number)
{
    char digits[16];

    snprintf(digits, sizeof digits, "%d", number);
    libc()->setenv(name, digits, true);
}

/* Slurm calls a job's script task 0, but only what srun starts has an ordinary step's number. */
static bool is_in_batch_script(void)
{
    return read_number(SLURM_RANK) == 0 && libc()->getenv("SLURM_JOB_ID") &&
           read_number("SLURM_STEP_ID") < 0 && read_number("SLURM_STEPID") < 0;
}

static int read_rank(void)
{
    for (const char *const *name = rank_variables; *name; name++) {
        if (read_number(*name) >= 0) {
            return strcmp(*name, SLURM_RANK) == 0 && is_in_batch_script() ? -1 : read_number(*name);
        }
    }
    return -1;
}

bool run_context_names_rank(const char *text)
{
    for (const char *const *name = rank_variables; *name; name++) {
        if (strstr(text, *name)) {
            return true;
        }
    }
    return false;
}

/* On another node, nobody would hear of the recording and merge it, so groups take turns there. */
static int read_pass(void)
{
    const char *value = libc()->getenv(INTERNAL_PASS);
    long pass = value ? strtol(value, NULL, 10) : 0;

    return pass > 0 && pass <= UINT8_MAX && access(run_context.recording_list, W_OK) == 0
               ? (int)pass
               : 0;
}

static void read_folder(bool is_inherited)
{
    if (is_inherited) {
        copy_variable(INTERNAL_FIRST_FOLDER, run_context.folder);
    }
    if (run_context.folder[0] == '\0' && !getcwd(run_context.folder, sizeof run_context.folder)) {
        memcpy(run_context.folder, ".", sizeof ".");
    }
    if (!is_inherited) {
        libc()->setenv(INTERNAL_FIRST_FOLDER, run_context.folder, true);
    }
}

static void read_start_time(bool is_inherited)
{
    const char *value = libc()->getenv(INTERNAL_FIRST_TIME);
    char digits[24];

    if (is_inherited && value) {
        run_context.start_unix_ns = strtoull(value, NULL, 10);
        return;
    }
    run_context.start_unix_ns = system_clock_ns(CLOCK_REALTIME);
    snprintf(digits, sizeof digits, "%" PRIu64, run_context.start_unix_ns);
    libc()->setenv(INTERNAL_FIRST_TIME, digits, true);
}

static void exchange_program_name(void)
{
    const char *earlier = libc()->getenv(INTERNAL_PROGRAM);

    snprintf(run_context.earlier_program, sizeof run_context.earlier_program, "%s",
             earlier ? earlier : "");
    snprintf(run_context.program, sizeof run_context.program, "%s", program_invocation_short_name);
    libc()->setenv(INTERNAL_PROGRAM, run_context.program, true);
}

static void identify(const struct stat *file, char identity[STDERR_IDENTITY_BYTES])
{
    snprintf(identity, STDERR_IDENTITY_BYTES, "%ju:%ju", (uintmax_t)file->st_dev,
             (uintmax_t)file->st_ino);
}

bool run_context_is_first_stderr(const struct stat *file)
{
    char identity[STDERR_IDENTITY_BYTES];

    identify(file, identity);
    return strcmp(identity, run_context.first_stderr) == 0;
}

static void compare_stderr(void)
{
    struct stat file = {0};

    fstat(STDERR_FILENO, &file);
    if (run_context.is_first) {
        identify(&file, run_context.first_stderr);
        libc()->setenv(INTERNAL_FIRST_STDERR, run_context.first_stderr, true);
    } else {
        const char *firsts = libc()->getenv(INTERNAL_FIRST_STDERR);
        snprintf(run_context.first_stderr, sizeof run_context.first_stderr, "%s",
                 firsts ? firsts : "");
    }
    run_context.shares_stderr = run_context_is_first_stderr(&file);
    run_context.first_pid = read_number(INTERNAL_FIRST_PID);
    run_context.first_stderr_copy = read_number(INTERNAL_FIRST_STDERR_COPY);
}

static bool is_batch_job(void)
{
    static const char *const job_variables[] = {"SLURM_JOB_ID", "PBS_JOBID",   "LSB_JOBID",
                                                "SGE_TASK_ID",  "FLUX_JOB_ID", NULL};

    for (const char *const *name = job_variables; *name; name++) {
        if (libc()->getenv(*name)) {
            return true;
        }
    }
    return run_context.rank >= 0;
}

void run_context_read(void)
{
    int first_pid = read_number(INTERNAL_FIRST_PID);
    bool has_begun = first_pid > NO_PID_YET;

    run_context.starts_ranks = program_is_launcher(program_invocation_short_name);
    run_context.rank = read_rank();
    run_context.is_batch_job = is_batch_job();
    copy_variable(INTERNAL_RECORDING_LIST, run_context.recording_list);
    copy_variable(INTERNAL_PROCESS_LOG, run_context.process_log);
    run_context.pass = read_pass();
    read_folder(first_pid >= NO_PID_YET);
    read_start_time(first_pid >= NO_PID_YET);
    exchange_program_name();
    if (first_pid == getpid()) {
        copy_variable(INTERNAL_FIRST_RECORDING, run_context.earlier_recording);
    }
    if (run_context.starts_ranks) {
        write_number(INTERNAL_FIRST_PID, has_begun ? first_pid : NO_PID_YET);
        write_number(INTERNAL_FIRST_RANK, -1);
        return;
    }
    bool begins_rank =
        run_context.rank >= 0 && run_context.rank != read_number(INTERNAL_FIRST_RANK);
    /* Without a rank, a launcher's child is one of its tools, such as ssh. */
    run_context.is_first = first_pid < NO_PID_YET || first_pid == getpid() || begins_rank;
    run_context.joins_run = has_begun && begins_rank;
    if (run_context.is_first) {
        write_number(INTERNAL_FIRST_PID, getpid());
        write_number(INTERNAL_FIRST_RANK, run_context.rank);
    }
    compare_stderr();
}

void run_context_pass_on_stderr(int copy)
{
    write_number(INTERNAL_FIRST_STDERR_COPY, copy);
}

void run_context_pass_on_recording(const char *path)
{
    libc()->setenv(INTERNAL_FIRST_RECORDING, path, true);
}
