#include "tools/suite/tree.h"

#include "preload/support/system.h"
#include "tools/suite/worker.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* For daemons that end by themselves just after their program, as Open MPI's does. */
#define LINGER_SECONDS 2.0
/* For a launcher to stop its ranks on other nodes. */
#define TERMINATE_SECONDS 2.0
#define KILL_SECONDS 60.0
#define KILL_ROUND_SECONDS 0.02
#define LONGEST_PAUSE_SECONDS 60.0

struct tree {
    struct tree_result result;
    struct endings *ends;
    uint64_t start_ns;
    bool command_has_ended;
    bool is_empty;
    /* Who ends from now on does so because of us. */
    bool is_being_stopped;
};

static double elapsed_s(const struct tree *tree)
{
    return (double)(system_clock_ns(CLOCK_MONOTONIC) - tree->start_ns) / NS_PER_SECOND;
}

static void reap(struct tree *tree)
{
    int status = 0;
    pid_t child = 0;

    while ((child = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        endings_add(tree->ends, child, status, tree->is_being_stopped);
        if (child == tree->result.pid && !tree->command_has_ended) {
            tree->command_has_ended = true;
            tree->result.wait_status = status;
            tree->result.wall_ns = (int64_t)(system_clock_ns(CLOCK_MONOTONIC) - tree->start_ns);
        }
    }
    tree->is_empty = child < 0;
}

static void wait_until(struct tree *tree, const bool *condition, double limit_s)
{
    for (reap(tree); !*condition; reap(tree)) {
        double left_s = limit_s - elapsed_s(tree);
        if (left_s <= 0 || (!tree->is_being_stopped && worker_interruption() != 0)) {
            return;
        }
        worker_pause(fmin(left_s, LONGEST_PAUSE_SECONDS));
    }
}

static bool is_our_child(pid_t pid)
{
    siginfo_t state;

    return waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* A child's pid stays its own until we reap it, so this can never hit a stranger. */
static void signal_children(int number, pid_t spared_group)
{
    DIR *processes = opendir("/proc");

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && is_our_child(pid) && getpgid(pid) != spared_group) {
            kill(pid, number);
        }
    }
    if (processes) {
        closedir(processes);
    }
}

/* We are a subreaper: the children of each that dies become ours, whatever their session. */
static void stop_all(struct tree *tree)
{
    pid_t group = tree->command_has_ended ? 0 : tree->result.pid;

    tree->is_being_stopped = true;
    if (group != 0) {
        killpg(group, SIGTERM);
    }
    signal_children(SIGTERM, group);
    wait_until(tree, &tree->is_empty, elapsed_s(tree) + TERMINATE_SECONDS);

    double limit_s = elapsed_s(tree) + KILL_SECONDS;
    while (!tree->is_empty && elapsed_s(tree) < limit_s) {
        signal_children(SIGKILL, 0);
        wait_until(tree, &tree->is_empty, elapsed_s(tree) + KILL_ROUND_SECONDS);
    }
    if (!tree->is_empty) {
        complain("a process of this run cannot be killed; it may disturb the next");
    }
}

static int start(struct words command, pid_t *pid)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigset_t all;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(pid, command.items[0], NULL, &attributes, command.items, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

struct tree_result tree_run(struct words command, double timeout_s, struct endings *ends)
{
    struct tree tree = {.result.wall_ns = MISSING, .ends = ends};

    tree.start_ns = system_clock_ns(CLOCK_MONOTONIC);
    tree.result.start_error = start(command, &tree.result.pid);
    if (tree.result.start_error != 0) {
        return tree.result;
    }
    wait_until(&tree, &tree.command_has_ended, timeout_s > 0 ? timeout_s : INFINITY);
    if (tree.command_has_ended) {
        wait_until(&tree, &tree.is_empty, elapsed_s(&tree) + LINGER_SECONDS);
    }
    if (!tree.is_empty) {
        tree.result.interrupted = worker_interruption() != 0;
        tree.result.timed_out = !tree.command_has_ended;
        stop_all(&tree);
    }
    return tree.result;
}
