/* Programs that sleep, call libraries and fault pages, with twins that do the same work well. */
#include "program.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

static volatile double sink;
static volatile double exponent = 3;
static int ends[2];

/* A tail call: it leaves no frame. */
static NOINLINE void nap(void)
{
    usleep(200 * 1000); /* @nap */
}

static NOINLINE void work(long milliseconds)
{
    BURN(milliseconds) /* @work */
}

static void sleeps(void)
{
    nap();
    work(100);
    poll(NULL, 0, 100); /* @poll */
    sink = 1;
}

static void computes(void)
{
    work(150);
}

static void write_line_late(void)
{
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        usleep(150 * 1000);
        _exit(write(ends[1], "late\n", 5) != 5);
    }
}

static void reads_stream(void)
{
    char line[16];

    write_line_late();
    FILE *stream = fdopen(ends[0], "r");
    CHECK(fgets(line, sizeof line, stream)); /* @fgets */
    CHECK(strcmp(line, "late\n") == 0 && wait(NULL) > 0);
}

/* Long calls that keep the CPU, right after sleep that no wrapper sees. */
static void reads_zeroes(void)
{
    static char buffer[32 << 20];
    int zeroes = open("/dev/zero", O_RDONLY);

    for (int i = 0; i < 20; i++) {
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 10L * 1000 * 1000}, NULL);
        CHECK(read(zeroes, buffer, sizeof buffer) > 0); /* @zeroes */
    }
}

static long wall_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Prints the microseconds that each line took. */
static void sleeps_briefly(void)
{
    long brief_us = 0;
    long long_us = 0;

    for (int i = 0; i < 600; i++) {
        long start = wall_us();
        usleep(30 + i % 50); /* @brief */
        long middle = wall_us();
        usleep(300); /* @long */
        brief_us += middle - start;
        long_us += wall_us() - middle;
    }
    printf("%ld %ld\n", brief_us, long_us);
}

static void *take_bytes(void *unused)
{
    char byte;

    while (read(ends[0], &byte, 1) == 1) { /* @take */
    }
    return unused;
}

/* On one CPU, each write loses it to the reader that it wakes, without falling asleep. */
static void is_preempted(void)
{
    cpu_set_t one;
    pthread_t thread;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0 && pipe(ends) == 0);
    CHECK(pthread_create(&thread, NULL, take_bytes, NULL) == 0);
    for (int i = 0; i < 2000; i++) {
        CHECK(write(ends[1], "", 1) == 1); /* @give */
        usleep(1);                         /* @pause */
    }
    CHECK(close(ends[1]) == 0 && pthread_join(thread, NULL) == 0);
}

static void *work_in_thread(void *milliseconds)
{
    work((long)milliseconds);
    return NULL;
}

static void joins(void)
{
    pthread_t thread;

    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&thread, NULL, work_in_thread, (void *)50) == 0);
        CHECK(pthread_join(thread, NULL) == 0); /* @join */
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int is_done;

static void *wait_until_done(void *unused)
{
    pthread_mutex_lock(&mutex); /* @lock */
    while (!is_done) {
        pthread_cond_wait(&condition, &mutex); /* @condition */
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void has_idle_worker(void)
{
    pthread_t thread;

    pthread_mutex_lock(&mutex);
    CHECK(pthread_create(&thread, NULL, wait_until_done, NULL) == 0);
    work(100);
    pthread_mutex_unlock(&mutex);
    work(100);
    pthread_mutex_lock(&mutex);
    is_done = 1;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void sleep_in_handler(int number)
{
    (void)number;
    poll(NULL, 0, 60); /* @handler */
    sink = 1;
}

static void is_interrupted(void)
{
    char byte;

    write_line_late();
    signal(SIGALRM, sleep_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 40L * 1000}, NULL);
    errno = EDOM;
    CHECK(read(ends[0], &byte, 1) == 1); /* @interrupted */
    CHECK(errno == EDOM && wait(NULL) > 0);
}

static void *sleep_for_ever(void *unused)
{
    pause();
    return unused;
}

static void cancels(void)
{
    pthread_t thread;
    void *result = NULL;

    CHECK(pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0);
    nap();
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

static void calls_pow(void)
{
    for (long end = thread_cpu_ms() + 200; thread_cpu_ms() < end;) {
        for (int i = 1; i < 500000; i++) {
            sink = pow(i, exponent); /* @pow */
        }
    }
}

static void multiplies(void)
{
    for (long end = thread_cpu_ms() + 200; thread_cpu_ms() < end;) {
        for (long i = 1; i < 500000; i++) {
            sink = (double)(i * i * i);
        }
    }
}

/* The sleep only sets how long the other thread works. */
static void times_a_worker(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, work_in_thread, (void *)200) == 0);
    nap();
    CHECK(pthread_join(thread, NULL) == 0);
}

static void *read_late_line(void *unused)
{
    char byte;

    CHECK(read(ends[0], &byte, 1) == 1);
    return unused;
}

static void *hold_lock(void *unused)
{
    pthread_mutex_lock(&mutex); /* @contended */
    usleep(150 * 1000);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void contends(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++) {
        CHECK(pthread_create(&threads[i], NULL, hold_lock, NULL) == 0);
    }
    CHECK(pthread_join(threads[0], NULL) == 0 && pthread_join(threads[1], NULL) == 0);
}

static void *call_pow_for_ever(void *unused)
{
    for (;;) {
        calls_pow();
    }
    return unused;
}

static void has_background_work(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, call_pow_for_ever, NULL) == 0);
    work(200);
}

static void *lock_and_end(void *robust)
{
    pthread_mutex_lock(robust);
    return NULL;
}

static void loses_a_robust_mutex(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t robust;
    pthread_t thread;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    CHECK(pthread_create(&thread, NULL, lock_and_end, &robust) == 0 &&
          pthread_join(thread, NULL) == 0);
    CHECK(pthread_mutex_lock(&robust) == EOWNERDEAD && pthread_mutex_unlock(&robust) == 0);
    alarm(10);
    CHECK(pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
}

static void joins_a_reader(void)
{
    pthread_t thread;

    write_line_late();
    CHECK(pthread_create(&thread, NULL, read_late_line, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && wait(NULL) > 0);
}

static void works_beside_a_reader(void)
{
    pthread_t thread;

    write_line_late();
    CHECK(pthread_create(&thread, NULL, read_late_line, NULL) == 0);
    work(200);
    CHECK(pthread_join(thread, NULL) == 0 && wait(NULL) > 0);
}

static NOINLINE void fill(volatile char *memory, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
        memory[offset] = 1; /* @fill */
    }
}

enum {
    BLOCK_BYTES = 64 << 20,
    BLOCKS = 10
};

static char *new_block(void)
{
    char *memory = malloc(BLOCK_BYTES);

    CHECK(memory);
    madvise(memory - (size_t)memory % PAGE_BYTES, BLOCK_BYTES, MADV_NOHUGEPAGE);
    fill(memory, BLOCK_BYTES);
    return memory;
}

/* A tail call, to a function that has another name inside libc. */
static NOINLINE void release(char *memory)
{
    free(memory); /* @free */
}

static void churns(void)
{
    for (int i = 0; i < BLOCKS; i++) {
        release(new_block());
    }
}

/* As many faults, but each page is new. */
static void fills_once(void)
{
    char *blocks[BLOCKS / 2];

    for (int i = 0; i < BLOCKS / 2; i++) {
        blocks[i] = new_block();
    }
    for (int i = 0; i < BLOCKS / 2; i++) {
        free(blocks[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"sleeps", sleeps},
        {"computes", computes},
        {"stream", reads_stream},
        {"zeroes", reads_zeroes},
        {"brief", sleeps_briefly},
        {"preempted", is_preempted},
        {"joins", joins},
        {"idle-worker", has_idle_worker},
        {"interrupted", is_interrupted},
        {"cancels", cancels},
        {"pow", calls_pow},
        {"multiplies", multiplies},
        {"times-a-worker", times_a_worker},
        {"joins-a-reader", joins_a_reader},
        {"beside-a-reader", works_beside_a_reader},
        {"contends", contends},
        {"background", has_background_work},
        {"robust", loses_a_robust_mutex},
        {"churns", churns},
        {"fills-once", fills_once},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
