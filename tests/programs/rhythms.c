/* Page faults in known patterns over time, for groups that take turns, passes and series. */
#include "program.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    BEATS = 24000,
    BURSTS = 3,
    BURST_PAGES = 1000,
    CROWD = 128,
    PATIENCE_SECONDS = 30,
    PAUSE_US = 300 * 1000,
};

static volatile unsigned sink;

static NOINLINE void fault(size_t pages)
{
    char *memory =
        mmap(NULL, pages * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    for (size_t page = 0; page < pages; page++) {
        memory[page * PAGE_BYTES] = 1;
    }
    munmap(memory, pages * PAGE_BYTES);
}

static NOINLINE void compute(void)
{
    for (int step = 0; step < 30000; step++) {
        sink = sink * 3 + 1;
    }
}

/* Every fourth beat is heavy, which would fool four groups that took turns by the call. */
static void *keep_beat(void *in_regions)
{
    for (int beat = 0; beat < BEATS; beat++) {
        if (in_regions) {
            profshim_begin("beat");
        }
        fault(beat % 4 == 0 ? 100 : 4);
        compute();
        if (in_regions) {
            profshim_end();
        }
    }
    return NULL;
}

static void periodic(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, keep_beat, NULL) == 0);
    keep_beat(&thread);
    pthread_join(thread, NULL);
}

static void *burst(void *unused)
{
    fault(BURST_PAGES);
    return unused;
}

static void bursts(void)
{
    for (int turn = 0; turn < BURSTS; turn++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, burst, NULL) == 0);
        pthread_join(thread, NULL);
        usleep(PAUSE_US);
    }
}

static void forked(void)
{
    if (fork() == 0) {
        touch_pages("child", 1);
        bursts();
        exit(0);
    }
    wait(NULL);
}

static void busy_child(void)
{
    if (fork() == 0) {
        while (thread_cpu_ms() < 300) {
            fault(100);
        }
        exit(0);
    }
    wait(NULL);
}

static void *outlive(void *unused)
{
    usleep(PAUSE_US);
    puts("the last thread ends");
    return unused;
}

static void main_leaves(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, outlive, NULL) == 0);
    pthread_exit(NULL);
}

/* As a server does before it serves. */
static void child_changes_id(void)
{
    int status = 0;

    if (fork() == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(setgid(getgid()));
    }
    CHECK(wait(&status) > 0 && status == 0);
}

static void *join_crowd(void *barrier)
{
    touch_pages("in the crowd", 10);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* Prints the limit on open files that it is left with. */
static void crowd(void)
{
    pthread_t threads[CROWD];
    pthread_barrier_t barrier;
    struct rlimit limit;

    pthread_barrier_init(&barrier, NULL, CROWD);
    for (int i = 0; i < CROWD; i++) {
        CHECK(pthread_create(&threads[i], NULL, join_crowd, &barrier) == 0);
    }
    for (int i = 0; i < CROWD; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    printf("%lu\n", limit.rlim_cur);
}

/* As many calls as the number on its standard input. */
static void from_input(void)
{
    char line[32] = "0";

    CHECK(fgets(line, sizeof line, stdin) != NULL);
    touch_pages("steady", 100);
    for (long calls = strtol(line, NULL, 10); calls > 0; calls--) {
        touch_pages("as told", 10);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"periodic", periodic},
        {"bursts", bursts},
        {"forked", forked},
        {"main-leaves", main_leaves},
        {"from-input", from_input},
        {"busy-child", busy_child},
        {"child-changes-id", child_changes_id},
        {"crowd", crowd},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
