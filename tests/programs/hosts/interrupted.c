/* Programs that a sample's signal could harm. */
#include "signal_host.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>

static NOINLINE void fill_frame(void)
{
    volatile char frame[2048];

    for (long turn = 0; turn < 200000000; turn++) {
        frame[turn % sizeof frame] = 1;
    }
}

static void *switch_to_small_stack(void *unused)
{
    static ucontext_t home;
    static ucontext_t task;
    char *pages =
        mmap(NULL, 2UL * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(mprotect(pages, PAGE_BYTES, PROT_NONE) == 0 && getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = pages + PAGE_BYTES, .ss_size = PAGE_BYTES};
    task.uc_link = &home;
    makecontext(&task, fill_frame, 0);
    CHECK(swapcontext(&home, &task) == 0);
    return unused;
}

static void print_stack(const char *when, const void *own)
{
    stack_t stack;

    CHECK(sigaltstack(NULL, &stack) == 0);
    printf("%s: flags %d, size %zu, own %d\n", when, stack.ss_flags, stack.ss_size,
           stack.ss_sp == own);
}

static void coroutines(void)
{
    static char stack[32 << 10];
    pthread_t thread;

    print_stack("at first", NULL);
    switch_to_small_stack(NULL);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    print_stack("set", stack);
    switch_to_small_stack(NULL);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    print_stack("disabled", NULL);
    switch_to_small_stack(NULL);
    signal(SIGURG, count_signal);
    CHECK(pthread_create(&thread, NULL, switch_to_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static NOINLINE void leave_local_stack_behind(void)
{
    char stack[32 << 10];

    /* The lower half, since a later sigaltstack fails if its own frame lies inside. */
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack / 2}, NULL) == 0);
}

static NOINLINE void use_the_same_memory(void)
{
    volatile char data[64 << 10];
    int changed = 0;

    memset((char *)data, 7, sizeof data);
    work();
    for (size_t i = 0; i < sizeof data; i++) {
        changed += data[i] != 7;
    }
    printf("changed %d\n", changed);
}

static void dead_stack(void)
{
    leave_local_stack_behind();
    use_the_same_memory();

    void *memory = mmap(NULL, 64 << 10, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = 64 << 10}, NULL) == 0);
    munmap(memory, 64 << 10);
    other_work();
}

static char own_stack[1 << 20];
static ucontext_t in_handler;
static ucontext_t elsewhere;

static void work_and_come_back(void)
{
    other_work();
    setcontext(&in_handler);
}

static void look_around(int number, siginfo_t *information, void *context)
{
    volatile char frame[400 << 10];
    bool is_on_own_stack = (size_t)(frame - own_stack) < sizeof own_stack;

    frame[0] = 1;
    print_stack("in a handler", own_stack);
    printf("frame on it %d, context on it %d\n", is_on_own_stack,
           (size_t)((char *)context - own_stack) < sizeof own_stack);
    if (!is_on_own_stack) {
        CHECK(getcontext(&elsewhere) == 0);
        elsewhere.uc_stack = (stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack};
        makecontext(&elsewhere, work_and_come_back, 0);
        CHECK(swapcontext(&in_handler, &elsewhere) == 0);
    }
    printf("signal %d %d\n", number, information->si_signo);
}

static void handlers_stacks(void)
{
    static const int numbers[] = {SIGUSR1, SIGURG};
    struct sigaction action = {.sa_sigaction = look_around,
                               .sa_flags = SA_ONSTACK | SA_SIGINFO | SA_NODEFER};

    for (int i = 0; i < 4; i++) {
        stack_t stack = {own_stack, i < 2 ? SS_DISABLE : 0, sizeof own_stack};
        struct sigaction shown;
        CHECK(sigaltstack(&stack, NULL) == 0 && sigaction(numbers[i % 2], &action, NULL) == 0);
        CHECK(sigaction(numbers[i % 2], NULL, &shown) == 0 && shown.sa_sigaction == look_around);
        raise(numbers[i % 2]);
        print_stack("after it", own_stack);
    }
    switch_to_small_stack(NULL);
}

static void *fork_by_system_call(void *unused)
{
    int status = -1;
    long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

    if (child > 0) {
        waitpid((pid_t)child, &status, 0);
        printf("status %d\n", status);
    }
    return unused;
}

static void bare_fork(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, fork_by_system_call, NULL) == 0);
    pthread_join(thread, NULL);
}

static sigjmp_buf timed_out;

static void jump(int number)
{
    siglongjmp(timed_out, number);
}

static void use_large_frame(int number)
{
    volatile char frame[200 << 10];
    sigset_t mask;

    for (size_t i = sizeof frame; i-- > 0;) {
        frame[i] = 1;
    }
    sigprocmask(SIG_BLOCK, NULL, &mask);
    /* NOLINTNEXTLINE(bugprone-signal-handler) */
    printf("signal %d: blocked %d %d %d\n", number, sigismember(&mask, number),
           sigismember(&mask, SIGHUP), sigismember(&mask, SIGTERM));
}

static void on_stack(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | flags};

    sigaddset(&action.sa_mask, SIGHUP);
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void two_at_once(void)
{
    struct sigaction shown;
    sigset_t both;

    on_stack(SIGUSR1, use_large_frame, (int)SA_RESETHAND);
    signal(SIGUSR2, use_large_frame);
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    CHECK(sigaction(SIGUSR1, NULL, &shown) == 0);
    printf("reset %d, flags %x, mask %d %d\n", shown.sa_handler == SIG_DFL,
           (unsigned)shown.sa_flags, sigismember(&shown.sa_mask, SIGHUP),
           sigismember(&shown.sa_mask, SIGTERM));
}

static void spoil_registers(int number)
{
    static volatile double sink;

    sink = sink * 0.5 + number;
}

static NOINLINE double add_up(void)
{
    double sum = 0;

    for (int term = 1; term < 30000000; term++) {
        sum += 1.0 / term;
    }
    return sum;
}

/* The registers must come back from a frame that was moved, to either kind of stack. */
static void moved_frames(void)
{
    on_stack(SIGALRM, spoil_registers, SA_RESTART);
    ualarm(200, 200);
    printf("%a\n", add_up());
    CHECK(sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, NULL) == 0);
    printf("%a\n", add_up());
    ualarm(0, 0);
    two_at_once();
    on_stack(SIGUSR1, jump, 0);
    if (sigsetjmp(timed_out, 1) == 0) {
        raise(SIGUSR1);
    }
    switch_to_small_stack(NULL);
}

static void report_crash(int number)
{
    use_large_frame(number);
    exit(42);
}

static void crash(void)
{
    on_stack(SIGSEGV, report_crash, 0);
    raise(SIGSEGV);
}

static NOINLINE long recurse(long depth)
{
    volatile long kept = depth;

    return depth < LONG_MAX ? recurse(depth + 1) + kept : 0;
}

static void overflow(void)
{
    on_stack(SIGSEGV, report_crash, 0);
    printf("%ld\n", recurse(0));
}

static void overflow_with_stack(void)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, NULL) == 0);
    overflow();
}

static void time_out(void)
{
    if (sigsetjmp(timed_out, 1) == 0) {
        ualarm(500, 0);
        for (;;) {
            /* The next one also ends this one, if the jump comes in between. */
            profshim_end();
            profshim_begin("before");
        }
    }
    profshim_end();
}

static void jumps(void)
{
    signal(SIGALRM, jump);
    for (int i = 0; i < 50; i++) {
        time_out();
        empty_region("after");
    }
    time_out();
    other_work();
}

static _Atomic int is_done;
static sem_t answered;

static void answer(int number)
{
    (void)number;
    sem_post(&answered);
}

static void *fault_and_spin(void *unused)
{
    while (!is_done) {
        volatile char *page =
            mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        page[0] = 1;
        for (volatile int turn = 0; turn < 20000; turn = turn + 1) {
        }
        munmap((void *)page, PAGE_BYTES);
    }
    return unused;
}

static void signals_between_threads(void)
{
    pthread_t thread;
    int lost = 0;

    sem_init(&answered, 0, 0);
    signal(SIGURG, answer);
    CHECK(pthread_create(&thread, NULL, fault_and_spin, NULL) == 0);
    for (long end = wall_ms() + 500; lost == 0 && wall_ms() < end;) {
        CHECK(pthread_kill(thread, SIGURG) == 0);
        lost += sem_timedwait(&answered, &(struct timespec){time(NULL) + 10, 0}) != 0;
    }
    is_done = 1;
    pthread_join(thread, NULL);
    printf("lost %d, extra %d\n", lost, sem_trywait(&answered) == 0);
}

static void brief_sleeps(void)
{
    int cut_short = 0;

    for (int i = 0; i < 3000; i++) {
        for (volatile int turn = 0; turn < 100000; turn = turn + 1) {
        }
        cut_short += usleep(1) != 0;
    }
    printf("cut short %d\n", cut_short);
}

static void *work_in_thread(void *unused)
{
    work();
    return unused;
}

static void two_threads(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, work_in_thread, NULL) == 0);
    work();
    pthread_join(thread, NULL);
}

static void *wait_twice(void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void files_beside_threads(void)
{
    enum {
        THREADS = 300,
        FILES = 700,
    };
    pthread_barrier_t barrier;
    pthread_t threads[THREADS];
    int opened = 0;

    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, wait_twice, &barrier) == 0);
    }
    pthread_barrier_wait(&barrier);
    while (opened < FILES && open("/dev/null", O_RDONLY) >= 0) {
        opened++;
    }
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    printf("opened %d\n", opened);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"coroutines", coroutines},
                                                {"dead-stack", dead_stack},
                                                {"handlers-stacks", handlers_stacks},
                                                {"bare-fork", bare_fork},
                                                {"jumps", jumps},
                                                {"moved-frames", moved_frames},
                                                {"crash", crash},
                                                {"overflow", overflow},
                                                {"overflow-with-stack", overflow_with_stack},
                                                {"between-threads", signals_between_threads},
                                                {"brief-sleeps", brief_sleeps},
                                                {"two-threads", two_threads},
                                                {"files", files_beside_threads},
                                                {0}};

    return run_scenario(scenarios, argc, argv);
}
