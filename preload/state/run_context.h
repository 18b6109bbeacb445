/* This process's place in its run, as told by the environment that it inherited. */
#ifndef PRELOAD_STATE_RUN_CONTEXT_H
#define PRELOAD_STATE_RUN_CONTEXT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum {
    STDERR_IDENTITY_BYTES = 48
};

struct run_context {
    /*
     * The first process of the run, and that of each rank, always gets a profile, also after an
     * exec; the others only if they do enough.
     */
    bool is_first;
    /* It is the first of its rank, in a run that a measured script began. */
    bool joins_run;
    /* It started with the stderr of the first process, which no parent has captured since. */
    bool shares_stderr;
    /* The first process's stderr, as "device:inode". */
    char first_stderr[STDERR_IDENTITY_BYTES];
    /* That process, and its copy of that descriptor; or -1 if nobody else should open it. */
    int first_pid;
    int first_stderr_copy;
    /* A scheduler started it, and may wipe the node's temporary folders afterwards. */
    bool is_batch_job;
    /* mpirun or its like, which is not measured. */
    bool starts_ranks;
    /* Where the first process started. Relative paths in settings begin here. */
    char folder[PATH_MAX];
    /* What the first process recorded before it replaced itself with this program, or "". */
    char earlier_recording[PATH_MAX];
    /* As it was at start-up: a program that sets its title overwrites libc's. */
    char program[NAME_MAX + 1];
    /* The last program before this one, in this process or an ancestor, or "". */
    char earlier_program[NAME_MAX + 1];
    /* When the first process started. */
    uint64_t start_unix_ns;
    /* Where `profshim run` wants to hear of recordings, or "". */
    char recording_list[PATH_MAX];
    /* Where `profshim suite` wants to hear of processes, or "". */
    char process_log[PATH_MAX];
    /* Under MPI or Slurm; otherwise -1. */
    int rank;
    /* From 1 under `profshim run --passes`; otherwise 0. */
    int pass;
};

extern struct run_context run_context;

void run_context_read(void);
/* Whether the text mentions a variable that holds the rank. */
bool run_context_names_rank(const char *text);
bool run_context_is_first_stderr(const struct stat *file);
/* For the first process, to set first_stderr_copy in its descendants. */
void run_context_pass_on_stderr(int copy);
/* Tells a program that this process may exec where its recording is. */
void run_context_pass_on_recording(const char *path);

#endif
