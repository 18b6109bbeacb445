/* Built with -finstrument-functions. */
#include "program.h"

#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <pthread.h>
#include <string>
#include <ucontext.h>

enum {
    TURNS = 100,
    THREADS = 3,
    DEPTH = 5000,
    STACK_BYTES = 128 << 10,
};

static volatile int sink;
static jmp_buf landing;

static ALWAYS_INLINE void inlined()
{
    sink = 1;
}

static NOINLINE void light()
{
    BURN(20)
}

static NOINLINE void heavy()
{
    BURN(60)
    light();
}

static void counted()
{
    inlined();
    inlined();
}

static void *count_often(void *)
{
    for (int turn = 0; turn < TURNS; turn++) {
        counted();
    }
    return nullptr;
}

static void plain()
{
    heavy();
    light();
    count_often(nullptr);
}

static int fibonacci(int number)
{
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

static void descend(int depth)
{
    if (depth > 1) {
        descend(depth - 1);
    } else {
        light();
    }
}

static void recursion()
{
    CHECK(fibonacci(15) == 610);
    descend(DEPTH);
}

static NOINLINE void touch(volatile char *memory, size_t pages)
{
    for (size_t page = 0; page < pages; page++) {
        memory[page * PAGE_BYTES] = 1;
    }
}

static NOINLINE void touch_and_delegate(volatile char *memory)
{
    memory[0] = 1;
    touch(memory + PAGE_BYTES, TURNS);
    memory[(TURNS + 1) * PAGE_BYTES] = 1;
}

static void faults()
{
    size_t bytes = (TURNS + 2) * PAGE_BYTES;
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    touch_and_delegate(static_cast<char *>(memory));
}

static NOINLINE void leave(bool by_exception)
{
    if (by_exception) {
        throw 1;
    }
    longjmp(landing, 1);
}

static NOINLINE void left(bool by_exception)
{
    leave(by_exception);
    CHECK(false);
}

static void exceptions()
{
    for (int turn = 0; turn < TURNS; turn++) {
        try {
            left(true);
        } catch (int) {
            sink = 1;
        }
    }
    BURN(100)
}

static void jumps()
{
    for (volatile int turn = 0; turn < TURNS; turn = turn + 1) {
        if (setjmp(landing) == 0) {
            left(false);
        }
    }
    BURN(100)
}

static void threads()
{
    pthread_t workers[THREADS];

    for (pthread_t &worker : workers) {
        CHECK(pthread_create(&worker, nullptr, count_often, nullptr) == 0);
    }
    for (pthread_t worker : workers) {
        pthread_join(worker, nullptr);
    }
}

static void strings()
{
    std::string text = "text";

    CHECK(text.length() == 4);
}

static void on_signal(int)
{
    counted();
}

static NOINLINE void interrupted()
{
    raise(SIGUSR1);
    light();
}

static NOINLINE void signal_stack()
{
    char memory[STACK_BYTES];
    stack_t stack = {memory, 0, sizeof memory};
    struct sigaction action = {};

    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    CHECK(sigaltstack(reinterpret_cast<stack_t *>(PAGE_BYTES), nullptr) == -1);
    CHECK(sigaltstack(&stack, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
    interrupted();
    stack.ss_flags = SS_DISABLE;
    CHECK(sigaltstack(&stack, nullptr) == 0);
}

static NOINLINE void coroutine()
{
    char memory[STACK_BYTES];
    ucontext_t outer;
    ucontext_t inner;

    CHECK(getcontext(&inner) == 0);
    inner.uc_stack = {memory, 0, sizeof memory};
    inner.uc_link = &outer;
    makecontext(&inner, counted, 0);
    CHECK(swapcontext(&outer, &inner) == 0);
    light();
}

static ucontext_t consumer;
static ucontext_t producer;
static int (*volatile switch_context)(ucontext_t *, const ucontext_t *);

static NOINLINE void produce()
{
    for (;;) {
        light();
        CHECK((switch_context ? switch_context(&producer, &consumer)
                              : swapcontext(&producer, &consumer)) == 0);
    }
}

static NOINLINE void consume()
{
    CHECK(swapcontext(&consumer, &producer) == 0);
}

static NOINLINE void generator()
{
    static char memory[STACK_BYTES];

    CHECK(getcontext(&producer) == 0);
    producer.uc_stack = {memory, 0, sizeof memory};
    makecontext(&producer, produce, 0);
    consume();
    consume();
}

/* As a library that switches stacks by code of its own. */
static void unseen_generator()
{
    switch_context = reinterpret_cast<decltype(&swapcontext)>(dlsym(RTLD_DEFAULT, "swapcontext"));
    generator();
}

static NOINLINE void regions()
{
    for (int turn = 0; turn < TURNS; turn++) {
        profshim_begin("empty");
        profshim_end();
    }
}

struct Shape {
    virtual ~Shape()
    {
        light();
    }
};

static NOINLINE void overloaded(double)
{
    light();
}

static NOINLINE void overloaded(int number)
{
    overloaded(static_cast<double>(number));
}

static void namesakes()
{
    Shape *volatile shape = new Shape;
    auto inner = [] { light(); };  /* @inner-lambda */
    auto outer = [&] { inner(); }; /* @outer-lambda */

    delete shape;
    outer();
    overloaded(1);
}

static void killed()
{
    light();
    raise(SIGKILL);
}

extern "C" void plugin_main()
{
    jumps();
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"plain", plain},
        {"recursion", recursion},
        {"faults", faults},
        {"exceptions", exceptions},
        {"jumps", jumps},
        {"threads", threads},
        {"strings", strings},
        {"killed", killed},
        {"signal-stack", signal_stack},
        {"coroutine", coroutine},
        {"generator", generator},
        {"unseen-generator", unseen_generator},
        {"regions", regions},
        {"namesakes", namesakes},
        {},
    };

    return run_scenario(scenarios, argc, argv);
}
