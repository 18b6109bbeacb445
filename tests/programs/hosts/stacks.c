/* Stacks that are small, deep, left by jumps, or hard to walk. */
#include "../program.h"

#include <alloca.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    DEPTH = 100000,
    TURNS = 300,
    /* Enough for the thread itself, but not for a signal's frame. */
    SPARE_BYTES = 768,
};

static volatile int sink;

static NOINLINE void work(void)
{
    profshim_begin("work");
    BURN(40)
    profshim_end();
}

static void *work_in_thread(void *unused)
{
    work();
    return unused;
}

/* With a page below it that an overflow would hit. */
static char *guarded_stack(size_t bytes)
{
    char *memory =
        mmap(NULL, PAGE_BYTES + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED && mprotect(memory, PAGE_BYTES, PROT_NONE) == 0);
    return memory + PAGE_BYTES;
}

static void on_least_stack(void *(*routine)(void *), char *stack)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    CHECK((stack ? pthread_attr_setstack(&attributes, stack, PTHREAD_STACK_MIN)
                 : pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN)) == 0);
    CHECK(pthread_create(&thread, &attributes, routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static void least_stack(void)
{
    on_least_stack(work_in_thread, NULL);
}

static void supplied_stack(void)
{
    on_least_stack(work_in_thread, guarded_stack(PTHREAD_STACK_MIN));
}

/* libc's descriptor of the thread lies at the top of what was asked for. */
static void *fill_stack_and_work(void *unused)
{
    uintptr_t bottom = (pthread_self() | (PAGE_BYTES - 1)) + 1 - PTHREAD_STACK_MIN;
    volatile char *filling = alloca((uintptr_t)__builtin_frame_address(0) - bottom - SPARE_BYTES);

    filling[0] = 1;
    work();
    return unused;
}

static void full_stack(void)
{
    on_least_stack(fill_stack_and_work, NULL);
}

static void in_coroutine(size_t bytes)
{
    static ucontext_t caller;
    static ucontext_t callee;

    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = guarded_stack(bytes), .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, work, 0);
    swapcontext(&caller, &callee);
}

static void coroutine(void)
{
    in_coroutine(PTHREAD_STACK_MIN);
}

/* Too small for a sample's signal frame. */
static void tiny_coroutine(void)
{
    in_coroutine(PAGE_BYTES);
}

static NOINLINE void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    empty_region("level");
    if (depth < DEPTH) {
        descend(depth + 1);
    } else {
        work();
    }
    sink++;
}

static void deep(void)
{
    descend(1);
}

static jmp_buf landing;

static int compare_and_jump(const void *one, const void *other)
{
    (void)one;
    (void)other;
    empty_region("before jump");
    longjmp(landing, 1);
}

static NOINLINE void jumps(void)
{
    for (volatile int turn = 0; turn < TURNS; turn++) {
        if (setjmp(landing) == 0) {
            qsort((int[]){2, 1}, 2, sizeof(int), compare_and_jump);
        }
        empty_region("after jump");
    }
}

static NOINLINE void leaf(void)
{
    empty_region("leaf");
    sink++;
}

static NOINLINE void with_alloca(size_t bytes)
{
    volatile char *room = alloca(bytes);

    room[0] = 1;
    leaf();
    sink += room[0];
}

static NOINLINE void realigned(size_t bytes)
{
    _Alignas(256) volatile char aligned[256];
    volatile char *room = alloca(bytes);

    aligned[0] = room[0] = 1;
    with_alloca(4096 - bytes);
    sink += aligned[0] + room[0];
}

static NOINLINE void left(size_t bytes)
{
    realigned(bytes);
    sink++;
}

static NOINLINE void right(size_t bytes)
{
    realigned(bytes);
    sink--;
}

/* The sizes add up, so that the leaf is often at one depth by different paths. */
static NOINLINE void odd_frames(void)
{
    for (size_t turn = 0; turn < TURNS; turn++) {
        (turn % 3 ? left : right)(16 + turn * 208 % 4000);
    }
    sink++;
}

typedef void generated_function(void (*callback)(void), uintptr_t frame_pointer, long spins);

static generated_function *generate(void)
{
    static const unsigned char code[] = {
        0x55,             /* push %rbp */
        0x48, 0x89, 0xf5, /* mov %rsi, %rbp */
        0x48, 0xff, 0xca, /* 1: dec %rdx */
        0x75, 0xfb,       /* jnz 1b */
        0xff, 0xd7,       /* call *%rdi */
        0x5d,             /* pop %rbp */
        0xc3,             /* ret */
    };
    char *page = guarded_stack(PAGE_BYTES);

    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC) == 0);
    return (generated_function *)page;
}

static void generated(void)
{
    const uintptr_t garbage[] = {0, 1, 8, 0xdeadbeefcafe0000, UINTPTR_MAX, (uintptr_t)&sink};
    generated_function *function = generate();

    for (int turn = 0; turn < TURNS; turn++) {
        function(leaf, garbage[turn % 6], 1000000);
    }
}

/* More pieces of it than the profiler has places for libraries, and then a library's first use. */
static void much_generated(void)
{
    for (int turn = 0; turn < 4 * TURNS; turn++) {
        generate()(leaf, 0, 1);
    }
    void *library = dlopen(getenv("PLUGIN"), RTLD_NOW);
    CHECK(library);
    ((void (*)(long))dlsym(library, "plugin_work"))(0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"least-stack", least_stack},
        {"supplied-stack", supplied_stack},
        {"full-stack", full_stack},
        {"coroutine", coroutine},
        {"tiny-coroutine", tiny_coroutine},
        {"deep", deep},
        {"jumps", jumps},
        {"odd-frames", odd_frames},
        {"generated", generated},
        {"much-generated", much_generated},
        {0},
    };

    run_scenario(scenarios, argc, argv);
    puts("done");
    return 0;
}
