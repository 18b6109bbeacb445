/* Work that is hard to sample. Each scenario prints what its functions really took. */
#include "program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum {
    US = 1000,
    MS = 1000 * US,
    /* A whole number of ticks for kernels of 250 and 1000 Hz. */
    BEAT_NS = 4 * MS,
    BEATS = 200,
};

static _Atomic long first_ns;
static _Atomic long second_ns;

static ALWAYS_INLINE long clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static ALWAYS_INLINE void spin(void)
{
    for (volatile int turn = 0; turn < 50000; turn = turn + 1) {
    }
}

/* Until the clock has gone on that far. */
static ALWAYS_INLINE void work(_Atomic long *total_ns, clockid_t clock, long ns)
{
    long cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    for (long end_ns = clock_ns(clock) + ns; clock_ns(clock) < end_ns;) {
        spin();
    }
    *total_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
}

static NOINLINE void first(clockid_t clock, long ns)
{
    work(&first_ns, clock, ns);
}

static NOINLINE void second(clockid_t clock, long ns)
{
    work(&second_ns, clock, ns);
}

static void between_ticks(void)
{
    long next_ns = clock_ns(CLOCK_MONOTONIC) / BEAT_NS * BEAT_NS + 500 * US;

    for (int beat = 0; beat < BEATS; beat++) {
        next_ns += BEAT_NS;
        struct timespec next = {next_ns / (1000 * MS), next_ns % (1000 * MS)};
        CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL) == 0);
        first(CLOCK_THREAD_CPUTIME_ID, 900 * US);
    }
    second(CLOCK_THREAD_CPUTIME_ID, 100 * MS);
}

static void in_step_with_ticks(void)
{
    while (first_ns + second_ns < 600 * MS) {
        long left_ns = BEAT_NS - clock_ns(CLOCK_MONOTONIC) % BEAT_NS;
        if (left_ns > BEAT_NS / 2) {
            first(CLOCK_MONOTONIC, left_ns - BEAT_NS / 2);
        } else {
            second(CLOCK_MONOTONIC, left_ns);
        }
    }
}

static void *run_first(void *ns)
{
    first(CLOCK_THREAD_CPUTIME_ID, (long)ns);
    return NULL;
}

static void short_threads(void)
{
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_first, (void *)(700L * US)) == 0);
        pthread_join(thread, NULL);
    }
    second(CLOCK_THREAD_CPUTIME_ID, 100 * MS);
}

static void handle(int number)
{
    (void)number;
    first(CLOCK_THREAD_CPUTIME_ID, 2 * MS);
}

static void in_handler(struct sigaction action)
{
    action.sa_handler = handle;
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    for (int i = 0; i < 100; i++) {
        raise(SIGUSR1);
        second(CLOCK_THREAD_CPUTIME_ID, MS);
    }
}

static void masked_handler(void)
{
    struct sigaction action = {0};

    sigfillset(&action.sa_mask);
    in_handler(action);
}

static void handler_on_stack(void)
{
    static char stack[64 << 10];

    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    in_handler((struct sigaction){.sa_flags = SA_ONSTACK});
}

static sem_t notified;

static void notify(union sigval value)
{
    first(CLOCK_THREAD_CPUTIME_ID, value.sival_int);
    sem_post(&notified);
}

static void notification(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = notify,
                             .sigev_value.sival_int = 200 * MS};
    timer_t timer;

    sem_init(&notified, 0, 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    CHECK(sem_wait(&notified) == 0);
    second(CLOCK_THREAD_CPUTIME_ID, 100 * MS);
}

/* On the wall clock, since a thread that reads its CPU clock on a busy machine meets no tick. */
static void *run_first_for_long(void *unused)
{
    while (first_ns < 600 * MS) {
        first(CLOCK_MONOTONIC, 50 * MS);
    }
    return unused;
}

static pthread_t start_unseen_thread(void)
{
    __typeof__(pthread_create) *create;
    pthread_t thread;

    *(void **)&create = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
    CHECK(create && create(&thread, NULL, run_first_for_long, NULL) == 0);
    return thread;
}

static void unseen_and_awaited(void)
{
    pthread_join(start_unseen_thread(), NULL);
    second(CLOCK_THREAD_CPUTIME_ID, 100 * MS);
}

static void unseen_beside_work(void)
{
    pthread_t thread = start_unseen_thread();

    while (pthread_tryjoin_np(thread, NULL) != 0) {
        second(CLOCK_MONOTONIC, 10 * MS);
    }
}

static void *open_signals_and_work(void *unused)
{
    uint64_t none = 0;

    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
    return run_first_for_long(unused);
}

/* As Go's runtime starts its threads. */
static void opened_unannounced(void)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;

    signal(SIGURG, handle);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    CHECK(pthread_create(&thread, NULL, open_signals_and_work, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_join(thread, NULL);
    second(CLOCK_THREAD_CPUTIME_ID, 100 * MS);
}

static NOINLINE void in_kernel(int file)
{
    static char buffer[16 << 20];
    long cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    for (int i = 0; i < 20; i++) {
        CHECK(read(file, buffer, sizeof buffer) > 0);
    }
    first_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
}

static void system_calls(void)
{
    int file = open("/dev/zero", O_RDONLY);

    while (first_ns < 400 * MS) {
        in_kernel(file);
        second(CLOCK_MONOTONIC, 10 * MS);
    }
}

static char *fresh_pages(size_t count)
{
    char *pages =
        mmap(NULL, count * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED);
    madvise(pages, count * PAGE_BYTES, MADV_NOHUGEPAGE);
    return pages;
}

static NOINLINE void touch(volatile char *pages, size_t count)
{
    for (size_t page = 0; page < count; page++) {
        pages[page * PAGE_BYTES] = 1;
    }
}

static void faults_beside_work(void)
{
    for (int i = 0; i < 200; i++) {
        touch(fresh_pages(50), 50);
        second(CLOCK_THREAD_CPUTIME_ID, MS);
    }
}

static void time_in_faults(void)
{
    while (first_ns < 300 * MS) {
        char *pages = fresh_pages(5000);
        long cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        touch(pages, 5000);
        first_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        munmap(pages, 5000UL * PAGE_BYTES);
        second(CLOCK_MONOTONIC, 3 * MS);
    }
}

static NOINLINE void touch_later(volatile char *pages)
{
    for (size_t page = 0; page < 6; page++) {
        pages[page * PAGE_BYTES] = 2;
    }
}

static void *touch_a_few(void *pages)
{
    touch(pages, 9);
    touch_later((char *)pages + 9UL * PAGE_BYTES);
    return NULL;
}

static void faults_in_short_threads(void)
{
    for (int i = 0; i < 400; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, touch_a_few, fresh_pages(15)) == 0);
        pthread_join(thread, NULL);
    }
}

static NOINLINE void read_into(int file, char *pages, size_t count)
{
    CHECK(read(file, pages, count * PAGE_BYTES) == (ssize_t)(count * PAGE_BYTES));
}

static void faults_in_read(void)
{
    char *pages = fresh_pages(40000);
    int file = open("/dev/zero", O_RDONLY);

    profshim_begin("read");
    read_into(file, pages, 40000);
    profshim_end();
    second(CLOCK_THREAD_CPUTIME_ID, 20 * MS);
}

/* Often enough for the readings to go unchecked. */
static void frequent_calls(void)
{
    char *pages = fresh_pages(3000);
    int file = open("/dev/zero", O_RDONLY);

    for (size_t i = 0; i < 1000; i++) {
        for (int quiet = 0; quiet < 100; quiet++) {
            empty_region("quiet");
        }
        profshim_begin("touch");
        touch(pages + 2 * i * PAGE_BYTES, 2);
        profshim_end();
        if (i % 50 == 49) {
            profshim_begin("read");
            read_into(file, pages + (2000 + i) * PAGE_BYTES, 1);
            profshim_end();
        }
    }
}

static void empty_threads(void)
{
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_first, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static NOINLINE void nest(int depth)
{
    profshim_begin("nest");
    touch(fresh_pages(10), 10);
    usleep(10000);
    if (depth > 1) {
        nest(depth - 1);
    }
    profshim_end();
}

static void recursive_region(void)
{
    profshim_begin("around");
    nest(4);
    profshim_end();
}

static NOINLINE int compare_deeper(const void *one, const void *other);

static NOINLINE void sort(int depth)
{
    int depths[] = {depth, depth};

    qsort(depths, 2, sizeof depth, compare_deeper); /* @sort */
    usleep(10000);
}

static int compare_deeper(const void *one, const void *other)
{
    if (*(const int *)one > 1) {
        sort(*(const int *)other - 1);
    }
    return 0;
}

static void recursive_call(void)
{
    profshim_begin("around");
    sort(4);
    profshim_end();
}

static NOINLINE void branch(int depth, unsigned *seed, int has_regions)
{
    static volatile int sum;

    if (has_regions) {
        profshim_begin("branch");
    }
    if (depth == 0) {
        spin();
    } else if (rand_r(seed) % 2 == 0) {
        branch(depth - 1, seed, has_regions);
        sum = sum + 1;
    } else {
        branch(depth - 1, seed, has_regions);
        sum = sum - 1;
    }
    if (has_regions) {
        profshim_end();
    }
}

static long peak_kib(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void branch_for(long ms, int has_regions)
{
    static unsigned seed;

    for (long end = thread_cpu_ms() + ms; thread_cpu_ms() < end;) {
        branch(100, &seed, has_regions);
    }
}

static void grow_and_level_off(int has_regions)
{
    branch_for(400, has_regions);
    long before_kib = peak_kib();
    branch_for(600, has_regions);
    printf("grew %ld\n", peak_kib() - before_kib);
}

/* By then the thread has so many paths that it folds recursion. */
static void folded_call(void)
{
    branch_for(200, 1);
    recursive_call();
}

static void branching(void)
{
    grow_and_level_off(0);
}

static void branching_regions(void)
{
    grow_and_level_off(1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"between-ticks", between_ticks},
        {"in-step-with-ticks", in_step_with_ticks},
        {"short-threads", short_threads},
        {"masked-handler", masked_handler},
        {"handler-on-stack", handler_on_stack},
        {"notification", notification},
        {"unseen-and-awaited", unseen_and_awaited},
        {"unseen-beside-work", unseen_beside_work},
        {"opened-unannounced", opened_unannounced},
        {"system-calls", system_calls},
        {"faults-beside-work", faults_beside_work},
        {"time-in-faults", time_in_faults},
        {"faults-in-short-threads", faults_in_short_threads},
        {"folded-call", folded_call},
        {"faults-in-read", faults_in_read},
        {"frequent-calls", frequent_calls},
        {"empty-threads", empty_threads},
        {"recursive-region", recursive_region},
        {"recursive-call", recursive_call},
        {"branching", branching},
        {"branching-regions", branching_regions},
        {0}};

    run_scenario(scenarios, argc, argv);
    printf("first %ld\nsecond %ld\n", (long)first_ns, (long)second_ns);
    return 0;
}
