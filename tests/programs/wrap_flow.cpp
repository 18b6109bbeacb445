/* Calls of a library that do not simply return. Each scenario checks its own results. */
#include "program.h"
#include "wrap_library.h"

#include <csetjmp>
#include <csignal>
#include <execinfo.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum {
    TURNS = 500,
    THREADS = 4,
    AFTERMATH_MS = 100,
    MAX_FRAMES = 64,
    COROUTINE_STACK_BYTES = 64 << 10,
};

static int cleanups;
static sigjmp_buf landing;

struct cleanup {
    ~cleanup()
    {
        cleanups++;
    }
};

static void throw_number()
{
    cleanup guard;
    throw 42;
}

static void throw_through_another()
{
    cleanup guard;
    lib_call(throw_number); /* @inner-throw */
}

static void exceptions()
{
    int caught = 0;

    for (int turn = 0; turn < TURNS; turn++) {
        try {
            lib_call(throw_through_another); /* @outer-throw */
        } catch (int number) {
            caught += number == 42;
        }
    }
    CHECK(caught == TURNS && cleanups == 2 * TURNS);
    BURN(AFTERMATH_MS)
}

static void jump()
{
    siglongjmp(landing, 1);
}

static void jumps()
{
    for (volatile int turn = 0; turn < TURNS; turn = turn + 1) {
        if (sigsetjmp(landing, 0) == 0) {
            lib_call(jump); /* @jump */
            CHECK(false);
        }
    }
    BURN(AFTERMATH_MS)
}

static void *own_landing[5];

static void jump_unseen()
{
    __builtin_longjmp(own_landing, 1);
}

static void unseen_jumps()
{
    for (volatile int turn = 0; turn < TURNS; turn = turn + 1) {
        if (__builtin_setjmp(own_landing) == 0) {
            lib_call(jump_unseen); /* @unseen */
        }
    }
}

static void *outermost_frame;

static void note_outermost_frame()
{
    void *frames[MAX_FRAMES];

    outermost_frame = frames[backtrace(frames, MAX_FRAMES) - 1];
}

static void backtraces()
{
    note_outermost_frame();
    void *expected = outermost_frame;
    outermost_frame = nullptr;
    lib_call(note_outermost_frame); /* @backtrace */
    CHECK(outermost_frame == expected);
}

static void exit_thread()
{
    pthread_exit(&cleanups);
}

static void cancel_thread()
{
    pthread_cancel(pthread_self());
    pause();
}

static void *end_inside(void *ending)
{
    cleanup guard;
    lib_call(reinterpret_cast<void (*)()>(ending)); /* @thread-end */
    return nullptr;
}

static void *result_of_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    void *result = nullptr;

    CHECK(pthread_create(&thread, nullptr, routine, argument) == 0);
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void thread_ends()
{
    CHECK(result_of_thread(end_inside, reinterpret_cast<void *>(exit_thread)) == &cleanups);
    CHECK(result_of_thread(end_inside, reinterpret_cast<void *>(cancel_thread)) ==
          PTHREAD_CANCELED);
    CHECK(cleanups == 2);
}

static void *call_often(void *)
{
    for (int turn = 0; turn < TURNS; turn++) {
        CHECK(lib_leaf(turn) == turn + 1); /* @often */
    }
    return nullptr;
}

static void threads()
{
    pthread_t workers[THREADS];

    for (pthread_t &worker : workers) {
        CHECK(pthread_create(&worker, nullptr, call_often, nullptr) == 0);
    }
    for (pthread_t worker : workers) {
        pthread_join(worker, nullptr);
    }
}

static pid_t child;

static void await_child()
{
    int status = 1;

    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forks()
{
    lib_call([] { child = fork(); }); /* @fork */
    if (child == 0) {
        call_often(nullptr);
        exit(0);
    }
    await_child();
}

/* NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-unix.Vfork): real programs do this too. */
static void vforks()
{
    pid_t made = vfork();

    if (made == 0) {
        call_often(nullptr);
        _exit(0);
    }
    child = made;
    await_child();
    call_often(nullptr);
}
/* NOLINTEND(clang-analyzer-*vfork,clang-analyzer-unix.Vfork) */

static void call_in_handler(int)
{
    CHECK(lib_leaf(1) == 2); /* @handler */
}

static void handlers()
{
    static char stack[COROUTINE_STACK_BYTES];
    stack_t alternate = {stack, 0, sizeof stack};
    struct sigaction action = {};

    action.sa_handler = call_in_handler;
    action.sa_flags = SA_ONSTACK;
    CHECK(sigaltstack(&alternate, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
    for (int turn = 0; turn < TURNS; turn++) {
        lib_call([] { raise(SIGUSR1); }); /* @raise */
    }
}

/* The signals land anywhere, mostly in the profiler. */
static void interruptions()
{
    static volatile int landings;
    itimerval often = {{0, 200}, {0, 200}};

    signal(SIGALRM, [](int) { jump(); });
    if (sigsetjmp(landing, 1) == 0) {
        setitimer(ITIMER_REAL, &often, nullptr);
    }
    landings = landings + 1;
    while (landings < TURNS) {
        CHECK(lib_tail(1) == 3);
    }
    signal(SIGALRM, SIG_IGN);
    call_often(nullptr);
}

static ucontext_t scheduler;
static ucontext_t coroutine;

static void run_coroutine()
{
    for (;;) {
        lib_call([] { swapcontext(&coroutine, &scheduler); }); /* @yield */
    }
}

static void *resume(void *)
{
    lib_call([] { swapcontext(&scheduler, &coroutine); }); /* @resume */
    return nullptr;
}

static void coroutines()
{
    static char stack[COROUTINE_STACK_BYTES];

    getcontext(&coroutine);
    coroutine.uc_stack = {stack, 0, sizeof stack};
    makecontext(&coroutine, run_coroutine, 0);
    for (int turn = 1; turn < TURNS; turn++) {
        resume(nullptr);
    }
    result_of_thread(resume, nullptr);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"exceptions", exceptions},
        {"jumps", jumps},
        {"unseen-jumps", unseen_jumps},
        {"backtraces", backtraces},
        {"thread-ends", thread_ends},
        {"threads", threads},
        {"forks", forks},
        {"vforks", vforks},
        {"handlers", handlers},
        {"interruptions", interruptions},
        {"coroutines", coroutines},
        {},
    };

    return run_scenario(scenarios, argc, argv);
}
