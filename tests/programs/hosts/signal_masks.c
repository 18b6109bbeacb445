/* Blocks signals, waits for them and sleeps, and prints what it sees. */
#include "signal_host.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static sem_t progress;

static void *print_own_mask(void *unused)
{
    print_mask("thread");
    return unused;
}

static void print_inherited_masks(const char *when)
{
    print_mask(when);
    pthread_join(start_thread(print_own_mask), NULL);
    if (fork() == 0) {
        print_mask("child");
        execl("/proc/self/exe", "signal-masks", "print", NULL);
    }
    wait(NULL);
}

static void print_after_exec(void)
{
    print_mask("after exec");
}

static void inspect(void)
{
    change_mask(SIG_SETMASK, only(SIGURG));
    print_inherited_masks("one");
    change_mask(SIG_SETMASK, every_signal());
    print_inherited_masks("all");
    work();
    change_mask(SIG_UNBLOCK, only(SIGVTALRM));
    print_inherited_masks("all but another");
    change_mask(SIG_SETMASK, every_signal());
    change_mask(SIG_UNBLOCK, only(SIGURG));
    print_mask("all but one");
    pthread_join(start_thread(print_own_mask), NULL);
    for (int number = 1; number < NSIG; number++) {
        change_mask(SIG_SETMASK, only(number));
        print_mask("each");
    }
}

static void print_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    printf("pending %lx, seen %d\n", bits_of(&pending), seen[SIGURG]);
}

static void keep_own_signal_pending(void)
{
    sigset_t none;

    work();
    sigemptyset(&none);
    change_mask(SIG_SETMASK, every_signal());
    raise(SIGURG);
    print_pending();
    signal(SIGURG, count_signal);
    change_mask(SIG_SETMASK, none);
    print_pending();
    change_mask(SIG_SETMASK, every_signal());
    kill(getpid(), SIGURG);
    print_pending();
    sigsuspend(&none);
    print_pending();
}

/* Often enough that some coincide with a sample. */
static void raise_while_blocked(void)
{
    sigset_t all = every_signal();
    int lost = 0;

    work();
    for (int turn = 0; turn < 50000; turn++) {
        change_mask(SIG_BLOCK, all);
        raise(SIGURG);
        lost += sigtimedwait(&all, NULL, &(struct timespec){0}) != SIGURG;
    }
    printf("lost %d\n", lost);
}

static void *print_signals(void *unused)
{
    sigset_t all = every_signal();

    other_work();
    for (int number = 0; sem_post(&progress) == 0 && sigwait(&all, &number) == 0;) {
        dprintf(STDOUT_FILENO, "waited for %d\n", number);
    }
    return unused;
}

static void *read_signals(void *unused)
{
    sigset_t all = every_signal();
    struct signalfd_siginfo taken;
    int descriptor = signalfd(-1, &all, 0);

    other_work();
    while (sem_post(&progress) == 0 && read(descriptor, &taken, sizeof taken) == sizeof taken) {
        dprintf(STDOUT_FILENO, "read %u\n", taken.ssi_signo);
    }
    return unused;
}

/* The thread is still waiting when the program ends. */
static void send_to_thread(void *(*routine)(void *), int number)
{
    change_mask(SIG_SETMASK, every_signal());
    start_thread(routine);
    sem_wait(&progress);
    work();
    kill(getpid(), number);
    sem_wait(&progress);
    usleep(20 * 1000);
}

static void wait_in_thread(void)
{
    send_to_thread(print_signals, SIGTERM);
}

static void wait_for_urgent_in_thread(void)
{
    send_to_thread(print_signals, SIGURG);
}

static void read_in_thread(void)
{
    send_to_thread(read_signals, SIGTERM);
}

static void wait_with_limit(void)
{
    sigset_t all = every_signal();
    siginfo_t taken;

    change_mask(SIG_SETMASK, all);
    work();
    printf("nothing: %d\n", sigtimedwait(&all, NULL, &(struct timespec){0, 1000000}));
    sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 42});
    CHECK(sigtimedwait(&all, &taken, &(struct timespec){5, 0}) == SIGURG);
    printf("value %d, own %d\n", taken.si_value.sival_int, taken.si_pid == getpid());
}

static NOINLINE void work_while_blocked(void)
{
    BURN(100)
}

static void block_by_name(void)
{
    sigset_t urgent = only(SIGURG);
    sigset_t none;

    sigemptyset(&none);
    change_mask(SIG_BLOCK, urgent);
    work_while_blocked();
    print_pending();
    printf("readable %d\n", poll(&(struct pollfd){signalfd(-1, &urgent, 0), POLLIN, 0}, 1, 0));
    printf("ppoll %d\n", ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none));
    change_mask(SIG_UNBLOCK, urgent);
    work();
}

static void fork_while_blocked(void)
{
    change_mask(SIG_BLOCK, only(SIGURG));
    if (fork() == 0) {
        other_work();
        print_pending();
    }
    wait(NULL);
    change_mask(SIG_UNBLOCK, only(SIGURG));
    work();
}

/* The thread's CPU time as the kernel's ticks find it. On a busy machine, they can miss it. */
static long ticked_ms(void)
{
    const clockid_t own_profiling_clock = -4;
    struct timespec now;

    CHECK(clock_gettime(own_profiling_clock, &now) == 0);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static NOINLINE void work_between_blocks(void)
{
    for (long end = ticked_ms() + 250; ticked_ms() < end;) {
        change_mask(SIG_BLOCK, only(SIGURG));
        change_mask(SIG_UNBLOCK, only(SIGURG));
        for (volatile int turn = 0; turn < 50000; turn = turn + 1) {
        }
    }
}

static void block_often(void)
{
    work_between_blocks();
    work();
}

static void *work_beside(void *unused)
{
    other_work();
    return unused;
}

static void sleep_between_work(void)
{
    pthread_t thread = start_thread(work_beside);
    int events = epoll_create1(0);
    int interrupted = 0;
    sigset_t none;

    sigemptyset(&none);
    for (int turn = 0; turn < 50; turn++) {
        BURN(2)
        interrupted += nanosleep(&(struct timespec){0, 100000}, NULL) != 0;
        interrupted += poll(NULL, 0, 1) != 0;
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 100}) != 0;
        interrupted += epoll_pwait(events, &(struct epoll_event){0}, 1, 1, &none) != 0;
    }
    pthread_join(thread, NULL);
    signal(SIGALRM, count_signal);
    change_mask(SIG_SETMASK, every_signal());
    work();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    sigsuspend(&none);
    interrupted += seen[SIGALRM] == 0;
    change_mask(SIG_SETMASK, none);
    seen[SIGALRM] = 0;
    pause();
    printf("interrupted %d\n", interrupted + (seen[SIGALRM] == 0));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"print", print_after_exec},
        {"inspect", inspect},
        {"pending", keep_own_signal_pending},
        {"raises", raise_while_blocked},
        {"sigwait", wait_in_thread},
        {"sigwait-urgent", wait_for_urgent_in_thread},
        {"signalfd", read_in_thread},
        {"sigtimedwait", wait_with_limit},
        {"by-name", block_by_name},
        {"fork", fork_while_blocked},
        {"often", block_often},
        {"sleeps", sleep_between_work},
        {0},
    };

    sem_init(&progress, 0, 0);
    return run_scenario(scenarios, argc, argv);
}
