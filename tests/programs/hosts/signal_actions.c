/* Sets and inspects handlers, timers and alternate stacks, and prints what it sees. */
#include "signal_host.h"

#include <setjmp.h>
#include <sys/time.h>

/* Old programs use these. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
sighandler_t bsd_signal(int number, sighandler_t handler);

enum {
    /* For a handler's own frames, and too little for another signal's. */
    SPARE_BYTES = 768,
    /* What SIGSTKSZ used to be. */
    USUAL_STACK_BYTES = 8192,
    LARGE_STACK_BYTES = 65536,
};

static char *stack_top;
static size_t signal_frame_bytes;
static sigjmp_buf recovery;

static const char *name_of(sighandler_t handler)
{
    if (handler == SIG_DFL || handler == SIG_IGN) {
        return handler == SIG_DFL ? "default" : "ignored";
    }
    return handler == count_signal ? "own" : "other";
}

static void print_action(int number)
{
    const int flags = SA_RESTART | SA_ONSTACK | SA_NODEFER | SA_SIGINFO | (int)SA_RESETHAND;
    struct sigaction action = {0};
    int result = sigaction(number, NULL, &action);

    printf("%d: %d %s, flags %x, mask %lx, seen %d\n", number, result, name_of(action.sa_handler),
           action.sa_flags & flags, bits_of(&action.sa_mask), seen[number]);
}

static sighandler_t set_on_stack(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    struct sigaction before;

    return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

static void set_every_handler(void)
{
    sighandler_t (*const setters[])(int, sighandler_t) = {
        signal, set_on_stack, bsd_signal, ssignal, sysv_signal, sigset,
    };

    for (size_t i = 0; i < sizeof setters / sizeof setters[0]; i++) {
        for (int number = 1; number < NSIG; number++) {
            print_action(number);
            printf("was %s\n", name_of(setters[i](number, count_signal)));
        }
        BURN(15)
        for (int number = 1; number < NSIG; number++) {
            print_action(number);
        }
        raise(SIGURG);
        print_action(SIGURG);
        for (int number = 1; number < NSIG; number++) {
            printf("was %s\n", name_of(setters[i](number, SIG_DFL)));
        }
    }
    CHECK(sigignore(SIGURG) == 0);
    print_action(SIGURG);
    work();
}

static void run_own_timers(void)
{
    const struct itimerval often = {{0, 2000}, {0, 2000}};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    timer_t timer;

    signal(SIGPROF, count_signal);
    signal(SIGALRM, count_signal);
    signal(SIGURG, count_signal);
    setitimer(ITIMER_PROF, &often, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 5000000}, NULL);
    work();
    while (!seen[SIGPROF] || !seen[SIGURG]) {
        other_work();
    }
    printf("alarms %d, urgent %d\n", seen[SIGALRM] > 0, seen[SIGURG]);
}

/* As Python's subprocess does. */
static void reset_in_vfork(void)
{
    signal(SIGURG, count_signal);
    /* NOLINTBEGIN(clang-analyzer-*): programs do call these after vfork. */
    if (vfork() == 0) {
        signal(SIGURG, SIG_DFL);
        change_mask(SIG_BLOCK, only(SIGURG));
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*) */
    wait(NULL);
    raise(SIGURG);
    print_action(SIGURG);
    work();
}

/* Going past its end faults. */
static void use_alternate_stack(size_t bytes)
{
    char *guard =
        mmap(NULL, LARGE_STACK_BYTES + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = guard + LARGE_STACK_BYTES, .ss_size = bytes};

    CHECK(mprotect(stack.ss_sp, bytes, PROT_READ | PROT_WRITE) == 0);
    CHECK(sigaltstack(&stack, NULL) == 0);
    stack_top = (char *)stack.ss_sp + bytes;
}

static void measure_frame(int number)
{
    (void)number;
    signal_frame_bytes = (size_t)(stack_top - (char *)__builtin_frame_address(0));
}

static void raise_on_stack(sighandler_t handler, size_t spare_bytes)
{
    use_alternate_stack(LARGE_STACK_BYTES);
    set_on_stack(SIGUSR1, measure_frame);
    raise(SIGUSR1);
    use_alternate_stack(signal_frame_bytes + spare_bytes);
    set_on_stack(SIGUSR1, handler);
    raise(SIGUSR1);
    printf("handled %d\n", seen[SIGUSR1]);
}

static void linger(int number)
{
    for (volatile int turn = 0; turn < 30000000; turn = turn + 1) {
    }
    seen[number]++;
}

static void linger_on_small_stack(void)
{
    raise_on_stack(linger, SPARE_BYTES);
    work();
}

static void call_region(int number)
{
    empty_region("handler");
    seen[number]++;
}

static void call_region_on_usual_stack(void)
{
    work();
    raise_on_stack(call_region, USUAL_STACK_BYTES / 2);
}

static void call_regions_in_handlers(void)
{
    signal(SIGALRM, call_region);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int turn = 0; turn < 20000; turn++) {
        empty_region("interrupted");
    }
    work();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    FILE *count = fopen("../handled", "w");
    fprintf(count, "%d", seen[SIGALRM]);
    fclose(count);
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static NOINLINE int descend(const volatile char *above)
{
    volatile char room[512] = {*above};

    return *above ? 0 : descend(room) + room[1];
}

static void overflow_the_stack(void)
{
    use_alternate_stack(LARGE_STACK_BYTES);
    set_on_stack(SIGSEGV, recover);
    for (volatile int turn = 0; turn < 10; turn = turn + 1) {
        if (sigsetjmp(recovery, 1) == 0) {
            descend("");
        }
        print_mask("recovered");
    }
    work();
}

/* As language runtimes do, it unblocks just the signal that was handled. */
static void jump_out_of_handler(void)
{
    use_alternate_stack(LARGE_STACK_BYTES);
    set_on_stack(SIGUSR1, recover);
    if (sigsetjmp(recovery, 0) == 0) {
        raise(SIGUSR1);
    }
    change_mask(SIG_UNBLOCK, only(SIGUSR1));
    print_mask("recovered");
    work();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"work", work},
        {"every-handler", set_every_handler},
        {"timers", run_own_timers},
        {"vfork", reset_in_vfork},
        {"small-stack", linger_on_small_stack},
        {"region-on-stack", call_region_on_usual_stack},
        {"regions", call_regions_in_handlers},
        {"overflow", overflow_the_stack},
        {"jump", jump_out_of_handler},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
