#include "preload/core/signal_stack.h"

#include "preload/core/following.h"
#include "preload/support/libc.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    /* The program's handlers that ask for an alternate stack, but have none, run on it too. */
    STACK_BYTES = 256 << 10,
    /* For kernels that do not tell the size of a signal's frame. */
    USUAL_FRAME_BYTES = 4 << 10,
    /* Our handler's own frames, before it moves to the sampler's stack. */
    HANDLER_BYTES = 1 << 10,
    AUXV_MINSIGSTKSZ = 51,
};

static atomic_bool is_unfit;

static size_t sample_bytes(void)
{
    int saved_errno = errno;
    size_t frame_bytes = getauxval(AUXV_MINSIGSTKSZ);

    errno = saved_errno;
    return (frame_bytes ? frame_bytes : USUAL_FRAME_BYTES) + HANDLER_BYTES;
}

static char *make_stack(void)
{
    size_t guard_bytes = (size_t)getpagesize();
    char *memory = system_allocate(guard_bytes + STACK_BYTES);

    if (!memory) {
        return NULL;
    }
    syscall(SYS_mprotect, memory, guard_bytes, PROT_NONE);
    /* The first sample's page faults would otherwise count as the program's. */
    for (size_t depth = 1; depth < sample_bytes() + guard_bytes; depth += guard_bytes) {
        ((volatile char *)memory)[guard_bytes + STACK_BYTES - depth] = 0;
    }
    return memory + guard_bytes;
}

static bool is_ours(const struct thread_state *thread, const stack_t *stack)
{
    return thread && thread->signal_stack && stack->ss_sp == thread->signal_stack;
}

/* One inside the thread's own stack is a local array, which may be in use again after a return. */
static void judge(const struct thread_state *thread, const stack_t *stack)
{
    if (stack->ss_size < sample_bytes() ||
        (thread && call_stacks_is_within(thread->stack, (uintptr_t)stack->ss_sp))) {
        is_unfit = true;
    }
}

void signal_stack_install(struct thread_state *thread, ucontext_t *context)
{
    stack_t stack;

    if (syscall(SYS_sigaltstack, NULL, &stack) != 0 || is_ours(thread, &stack)) {
        return;
    }
    if (!(stack.ss_flags & SS_DISABLE)) {
        judge(thread, &stack);
        return;
    }
    thread->signal_stack = thread->signal_stack ? thread->signal_stack : make_stack();
    stack = (stack_t){.ss_sp = thread->signal_stack, .ss_size = STACK_BYTES};
    if (stack.ss_sp && syscall(SYS_sigaltstack, &stack, NULL) == 0 && context) {
        context->uc_stack = stack;
    }
}

/* A sanitizer unmaps whichever one it finds when the thread ends. */
void signal_stack_remove(const struct thread_state *thread)
{
    stack_t stack;

    if (syscall(SYS_sigaltstack, NULL, &stack) == 0 && is_ours(thread, &stack)) {
        syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    }
}

int signal_stack_exchange(const stack_t *stack, stack_t *previous)
{
    struct thread_state *thread = current_thread;

    if (libc()->sigaltstack(stack, previous) != 0) {
        return -1;
    }
    if (previous && is_ours(thread, previous)) {
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    }
    /* The child of a vfork shares the thread's state, but not its alternate stack. */
    if (stack && thread && recording->pid == getpid()) {
        following_note_stack(thread, stack);
        if (thread->signal_stack) {
            signal_stack_install(thread, NULL);
        }
    }
    return 0;
}

bool signal_stack_may_take_samples(void)
{
    return !is_unfit;
}
