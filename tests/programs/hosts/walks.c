/* Stacks whose callers are hard to find. */
#include "../program.h"

#include <signal.h>
#include <sys/resource.h>
#include <ucontext.h>

#define FUNCTION(name, body)                                                                       \
    void name(void (*callee)(void));                                                               \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.type " #name ", @function\n" #name \
            ":\n" body ".size " #name ", . - " #name "\n.popsection\n")

/* Such a frame realigns the stack, and keeps the old stack pointer in a callee-saved register. */
#if defined(__x86_64__)
#define BASED_ON(name, base)                                                                       \
    FUNCTION(name, ".cfi_startproc\npush %" base "\n.cfi_def_cfa_offset 16\n"                      \
                   ".cfi_offset %" base ", -16\nmov %rsp, %" base "\n"                             \
                   ".cfi_def_cfa_register %" base "\nand $-256, %rsp\ncall *%rdi\n"                \
                   "mov %" base ", %rsp\n.cfi_def_cfa_register %rsp\npop %" base "\n"              \
                   ".cfi_def_cfa_offset 8\n.cfi_restore %" base "\nret\n.cfi_endproc\n")
#define FIRST "rbx"
#define MIDDLE "r13"
#define LAST "r15"
FUNCTION(undescribed, "push %rax\ncall *%rdi\npop %rax\nret\n");
#else
#define BASED_ON(name, base)                                                                       \
    FUNCTION(name, ".cfi_startproc\nstp " base ", x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n"       \
                   ".cfi_offset " base ", -16\n.cfi_offset x30, -8\nmov " base ", sp\n"            \
                   ".cfi_def_cfa_register " base "\nand sp, " base ", -256\nblr x0\n"              \
                   "mov sp, " base "\nldp " base ", x30, [sp], 16\n.cfi_def_cfa sp, 0\n"           \
                   ".cfi_restore " base "\n.cfi_restore x30\nret\n.cfi_endproc\n")
#define FIRST "x19"
#define MIDDLE "x23"
#define LAST "x28"
FUNCTION(undescribed, "str x30, [sp, -16]!\nblr x0\nldr x30, [sp], 16\nret\n");
#endif

BASED_ON(on_first, FIRST);
BASED_ON(on_middle, MIDDLE);
BASED_ON(on_last, LAST);

#define NO_TAIL_CALL __asm__ __volatile__("")

static char other_stack[1 << 17];

static NOINLINE void burn(void)
{
    BURN(60);
}

/* Leaves the registers alone, so that they still hold its callers' values in the library. */
static NOINLINE void keeping(void)
{
    profshim_begin("leaf");
    profshim_end();
    NO_TAIL_CALL;
}

static NOINLINE void saving(void)
{
    __asm__ __volatile__("" ::: FIRST, MIDDLE, LAST);
    keeping();
    NO_TAIL_CALL;
}

static void (*innermost)(void);

static NOINLINE void third(void)
{
    on_last(innermost);
    NO_TAIL_CALL;
}

static NOINLINE void second(void)
{
    on_middle(third);
    NO_TAIL_CALL;
}

static NOINLINE void first(void (*function)(void))
{
    innermost = function;
    on_first(second);
    NO_TAIL_CALL;
}

static void registers(void)
{
    for (int i = 0; i < 20; i++) {
        first(keeping);
        first(saving);
    }
    first(burn);
    NO_TAIL_CALL;
}

static void handler(int number)
{
    (void)number;
    keeping();
    burn();
    NO_TAIL_CALL;
}

static NOINLINE void interrupted(void)
{
    raise(SIGUSR1);
    NO_TAIL_CALL;
}

static void signals(void)
{
    stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};

    CHECK(sigaltstack(&stack, NULL) == 0);
    for (volatile int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
        first(interrupted);
    }
}

static void cut(void)
{
    undescribed(keeping);
    undescribed(burn);
    NO_TAIL_CALL;
}

static void coroutine(void)
{
    static ucontext_t outer;
    static ucontext_t inner;

    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    inner.uc_link = &outer;
    makecontext(&inner, saving, 0);
    swapcontext(&outer, &inner);
}

static int compare_slowly(const void *one, const void *other)
{
    burn();
    return memcmp(one, other, 1);
}

/* The library has not yet met libc when the descriptors run out. */
static void no_descriptors(void)
{
    char letters[] = "ba";

    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    qsort(letters, 2, 1, compare_slowly);
    NO_TAIL_CALL;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"registers", registers},
        {"signals", signals},
        {"cut", cut},
        {"coroutine", coroutine},
        {"no-descriptors", no_descriptors},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
