/* Whenever kill -9 comes, every call that had ended is in the recording or in the profile. */
#include "preload/support/system.h"
#include "tests/programs/hosts/killed.h"
#include "tests/support/unharmed.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* With default settings, and as many with every feature. */
    KILLS = 100,
    SEED = 9,
    ALL_CALLS = KILLED_THREADS * KILLED_CALLS_A_THREAD,
    POLL_US = 20,
};

enum phase {
    STARTING,
    WORKING,
    ENDING,
    PHASE_COUNT,
};

struct victim {
    const char *command;
    struct progress *progress;
    pid_t pid;
    /* Ends when the program and the tool that it runs are both gone. */
    int output;
    uint64_t starting_us;
    uint64_t ending_us;
};

static uint64_t now_us(void)
{
    return system_clock_ns(CLOCK_MONOTONIC) / 1000;
}

static void start(struct victim *victim)
{
    int ends[2];

    victim->progress->finished_calls = 0;
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    victim->pid = fork();
    assert_true(victim->pid >= 0);
    setpgid(victim->pid, 0);
    if (victim->pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execlp("sh", "sh", "-c", victim->command, NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    victim->output = ends[0];
}

static void wait_for_calls(const struct victim *victim, int64_t count)
{
    siginfo_t end = {0};

    while (victim->progress->finished_calls < count && end.si_pid == 0) {
        usleep(POLL_US);
        waitid(P_PID, (id_t)victim->pid, &end, WEXITED | WNOHANG | WNOWAIT);
    }
}

static void wait_for_end(const struct victim *victim)
{
    char report[4096];
    int status = 0;

    while (read(victim->output, report, sizeof report) > 0) {
    }
    close(victim->output);
    assert_int_equal(waitpid(victim->pid, &status, 0), victim->pid);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

/* The moments are spread over however long the phases take on this machine. */
static void time_phases(struct victim *victim)
{
    uint64_t started_us = now_us();

    start(victim);
    wait_for_calls(victim, 1);
    victim->starting_us = now_us() - started_us;
    wait_for_calls(victim, ALL_CALLS);
    uint64_t worked_us = now_us();
    wait_for_end(victim);
    victim->ending_us = now_us() - worked_us;
    assert_int_equal(victim->progress->finished_calls, ALL_CALLS);
}

static struct victim prepare(void **state)
{
    const char *folder = shell("truncate -s 4096 progress; printf %%s $PWD").out;
    int file = open(text("%s/progress", folder), O_RDWR | O_CLOEXEC);
    struct victim victim = {
        .command =
            text("cd %s; set -f; exec env PROFSHIM_OUTPUT=p.json %s $PROGRAMS/killed progress",
                 folder, preloading(state)),
        .progress =
            mmap(NULL, sizeof(struct progress), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
    };

    assert_true(victim.progress != MAP_FAILED);
    close(file);
    time_phases(&victim);
    return victim;
}

static void wait_for_moment(const struct victim *victim, enum phase phase, double fraction)
{
    if (phase == STARTING) {
        usleep((useconds_t)(fraction * (double)victim->starting_us));
    } else if (phase == WORKING) {
        wait_for_calls(victim, (int64_t)(fraction * ALL_CALLS));
    } else {
        wait_for_calls(victim, ALL_CALLS);
        usleep((useconds_t)(fraction * (double)victim->ending_us));
    }
}

static int64_t calls_on_record(void)
{
    json_t *sites = table_of("sites", ".");

    return count_rows(sites, "api=work") > 0 ? number(row(sites, "api=work"), "calls") : 0;
}

/* A kill during start-up may come before the recording's first write has ended. */
static bool has_left_nothing(void)
{
    const char *complaint = shell("$PLAIN_TOOL report . > /dev/null").err;

    return strstr(complaint, "holds no profiles") ||
           strstr(complaint, "p.rec: the file is empty") || strstr(complaint, "p.rec: truncated");
}

TEST(no_finished_call_is_lost_to_kill_9)
{
    unsigned short seed[3] = {SEED, has_every_feature(state), 0};
    struct victim victim = prepare(state);
    int recordings = 0;
    int profiles = 0;

    for (int turn = 0; turn < KILLS; turn++) {
        shell("rm -f p.*");
        start(&victim);
        wait_for_moment(&victim, turn % PHASE_COUNT, erand48(seed));
        /* A batch system kills the tool too, which is in the same group. */
        assert_int_equal(kill(turn % 4 == 0 ? victim.pid : -victim.pid, SIGKILL), 0);
        wait_for_end(&victim);

        int64_t finished = victim.progress->finished_calls;
        if (finished > 0 || !has_left_nothing()) {
            assert_in_range(calls_on_record(), finished, finished + KILLED_THREADS);
            bool is_saved = strstr(files(), "p.json\n");
            profiles += is_saved;
            recordings += !is_saved;
        }
    }
    print_message("%d kills left %d recordings and %d profiles\n", KILLS, recordings, profiles);
    assert_true(recordings > 0);
    munmap(victim.progress, sizeof *victim.progress);
}

TEST(a_recording_that_was_never_written_spoils_no_other)
{
    profile("$PROGRAMS/endings return");
    struct outcome report = shell(": > killed.rec; $TOOL report .");

    assert_contains(report.err, "killed.rec: the file is empty");
    assert_contains(report.out, "before the end");
}

/* A descendant's recording stays in memory until its first measured call. */
TEST(a_killed_descendant_has_its_first_call_on_record)
{
    unharmed(state, "$UNDER sh -c \"$PROGRAMS/ends sigkill; true\"");
    row(table_of("sites", "p.*.rec"), "api=before the end|calls=25");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(no_finished_call_is_lost_to_kill_9),
        E2E_TEST(a_recording_that_was_never_written_spoils_no_other),
        E2E_TEST_BOTH_WAYS(a_killed_descendant_has_its_first_call_on_record),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
