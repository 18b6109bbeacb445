/* The kinds of frame that aarch64 has and x86-64 lacks. */
#include "../program.h"
#include "../wrap_library.h"

#if defined(__aarch64__)

#include <arm_sve.h>
#include <signal.h>
#include <sys/syscall.h>

enum {
    BURN_MS = 300,
    TURNS = 200000,
    HAS_RESTORER = 0x04000000,
};

struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

void trap(void);
void call_without_unwind_data(void (*function)(void));
void return_from_signal(void);

/* Written after a call, to keep it from becoming a jump. */
static volatile int sink;

static NOINLINE void leaf(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        sink = turn;
    }
}

static NOINLINE void calls_leaf(void)
{
    leaf();
    sink = 1;
}

static NOINLINE void calls_import(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        sink = lib_leaf(turn);
    }
}

static NOINLINE void repeat(void (*work)(void))
{
    for (long end = thread_cpu_ms() + BURN_MS; thread_cpu_ms() < end;) {
        work();
    }
}

static void samples(void)
{
    repeat(calls_leaf);
    repeat(calls_import);
    sink = 2;
}

static NOINLINE void region(void)
{
    empty_region("region");
    sink = 3;
}

static void on_trap(int number, siginfo_t *information, void *context)
{
    (void)information;
    region();
    ((ucontext_t *)context)->uc_mcontext.pc += sizeof(uint32_t);
    sink = number;
}

static NOINLINE void left(void)
{
    trap();
    sink = 4;
}

static NOINLINE void right(void)
{
    trap();
    sink = 5;
}

/* The two stacks differ in nothing but the interrupted link register. */
static void traps(void)
{
    struct kernel_action action = {on_trap, SA_SIGINFO | HAS_RESTORER, return_from_signal, 0};

    CHECK(syscall(SYS_rt_sigaction, SIGTRAP, &action, NULL, sizeof action.mask) == 0);
    for (volatile int turn = 0; turn < 5; turn++) {
        left();
        right();
    }
}

static NOINLINE void keep(svint32_t *vector)
{
    region();
    sink = (int)svaddv(svptrue_b32(), *vector);
}

/* Its size depends on the processor's vector length. */
static NOINLINE void scalable_frame(void)
{
    svint32_t vector = svdup_s32(sink);

    keep(&vector);
    __asm__ volatile("" : : "r"(&vector) : "memory");
}

static NOINLINE void ends_in_jump(void)
{
    region(); /* @jump */
}

static void shapes(void)
{
    scalable_frame();
    ends_in_jump();
    call_without_unwind_data(region);
    sink = 6;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"samples", samples}, {"traps", traps}, {"shapes", shapes}, {0}};

    return run_scenario(scenarios, argc, argv);
}

#endif
