/*
 * Linked with the recorder's own code, which it drives from several threads. Its arguments are two
 * plugins; with RACE set, two threads share a state, as they never may.
 */
#include "preload/recorder/recorder.h"
#include "preload/recorder/regions.h"
#include "preload/recorder/wrapped_calls.h"
#include "preload/session/session.h"
#include "tests/programs/program.h"
#include "tests/threads/workload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>

static char **plugins;
/* Relaxed, so that the test itself puts no order into the threads' work. */
static _Atomic uint64_t passed_token;
static _Atomic uint64_t left_tokens[THREADS];
static volatile _Thread_local int sink;

const char *__tsan_default_suppressions(void);

/* The sanitizer sees the loader's allocations, but not the lock that orders them. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:ld-linux\n";
}

/*
 * The sanitizer misses the mappings of the loader and of bare system calls, and would take the use
 * of one at an old address for a race. So it is shown ours, and their addresses are never freed.
 */
int __wrap_munmap(void *address, size_t bytes);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);
void *__wrap_mremap(void *address, size_t bytes, size_t new_bytes);
long __real_syscall(long number, ...);

int __wrap_munmap(void *address, size_t bytes)
{
    return mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
                   MAP_FAILED
               ? -1
               : 0;
}

/* The tests delete no library, so it only ever has to grow private memory. */
void *__wrap_mremap(void *address, size_t bytes, size_t new_bytes)
{
    void *copy = memcpy(system_allocate(new_bytes), address, bytes);

    __wrap_munmap(address, bytes);
    return copy;
}

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_mmap) {
        return (long)mmap((void *)a, (size_t)b, (int)c, (int)d, (int)e, f);
    }
    return number == SYS_munmap ? __wrap_munmap((void *)a, (size_t)b)
                                : __real_syscall(number, a, b, c, d, e, f);
}

static NOINLINE void wrapped_call(struct thread_state *thread)
{
    static const struct operation operation = {.name = "wrapped", .id = 2, .kind = CALL_WRAP};

    CHECK(wrapped_calls_enter(thread, &operation, __builtin_frame_address(0), false));
    wrapped_calls_leave(thread, __builtin_frame_address(0));
}

static NOINLINE void make_calls(struct thread_state *thread,
                                int depth) /* NOLINT(misc-no-recursion) */
{
    static const struct operation operation = {.name = "api", .id = 3, .kind = CALL_API};

    if (depth > 0) {
        make_calls(thread, depth - 1);
    } else {
        empty_region("region");
        CHECK(recorder_enter(thread, &operation, (struct call_origin){0}));
        recorder_leave(thread, NULL, (struct call_outcome){.bytes = 8});
        wrapped_call(thread);
    }
    sink++;
}

static uint64_t begin_for_any_thread(struct thread_state *thread, const char *name)
{
    uint64_t token = region_unique_token(thread);

    region_begin(thread, name, token, NULL);
    return token;
}

/* Ends whichever thread's region was passed on last. */
static void pass_region_on(struct thread_state *thread, uint64_t token)
{
    uint64_t earlier = atomic_exchange_explicit(&passed_token, token, memory_order_relaxed);

    if (earlier != 0) {
        region_end(thread, earlier);
    }
}

/* ThreadSanitizer would run the handler later, even with signals blocked. So it is called here. */
static NOINLINE void take_sample(void)
{
    signal_mask wanted = SIGNAL_BIT(SAMPLER_SIGNAL);
    struct sigaction action;
    siginfo_t information = {0};
    ucontext_t context;

    while (syscall(SYS_rt_sigtimedwait, &wanted, &information, &(struct timespec){0},
                   sizeof wanted) < 0) {
    }
    CHECK(sigaction(SAMPLER_SIGNAL, NULL, &action) == 0 && getcontext(&context) == 0);
    action.sa_sigaction(SAMPLER_SIGNAL, &information, &context);
}

static void use_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*plugin_work)(long) = NULL;

    CHECK(library && (*(void **)&plugin_work = dlsym(library, "plugin_work")));
    plugin_work(0);
    dlclose(library);
}

static void *work(void *number)
{
    struct thread_state *thread = session_thread();

    /* They were paused, since the thread was born with their signal blocked. */
    cpu_timer_resume(&thread->sample_timer);
    cpu_timer_resume(&thread->rotation.timer);
    for (int turn = 0; turn < TURNS; turn++) {
        make_calls(thread, turn % DEPTHS);
        pass_region_on(thread, begin_for_any_thread(thread, "passed on"));
        if (turn % (TURNS / LOADS) == 0) {
            use_plugin(plugins[(uintptr_t)number % 2]);
        }
        if (turn < SAMPLES) {
            take_sample();
        }
    }
    atomic_store_explicit(&left_tokens[(uintptr_t)number],
                          begin_for_any_thread(thread, "left open"), memory_order_relaxed);
    return NULL;
}

/* Often while its thread is ending. */
static void end_left_region(uintptr_t number)
{
    uint64_t token = 0;

    while ((token = atomic_load_explicit(&left_tokens[number], memory_order_relaxed)) == 0) {
        usleep(50);
    }
    region_end(session_thread(), token);
}

static void *trespass(void *state)
{
    make_calls(state, 0);
    return NULL;
}

static void race(void)
{
    pthread_t intruder;

    CHECK(pthread_create(&intruder, NULL, trespass, session_thread()) == 0);
    session_thread()->open_count = 0;
    pthread_join(intruder, NULL);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    CHECK(argc == 3 && session_start());
    system_change_signal_mask(SIG_BLOCK, SIGNAL_BIT(SAMPLER_SIGNAL));
    plugins = argv + 1;
    if (getenv("RACE")) {
        race();
        return 0;
    }
    /* Joins come last, so that only the recorder orders a state's successive owners. */
    for (uintptr_t number = 0; number < THREADS + THREADS_IN_A_WAVE; number++) {
        if (number >= THREADS_IN_A_WAVE) {
            end_left_region(number - THREADS_IN_A_WAVE);
        }
        CHECK(number >= THREADS ||
              pthread_create(&threads[number], NULL, work, (void *)number) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    pass_region_on(session_thread(), 0);
    return 0;
}
