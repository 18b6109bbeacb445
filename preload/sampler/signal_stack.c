#include "preload/sampler/signal_stack.h"

#include "preload/support/go_runtime.h"
#include "preload/support/libc.h"
#include "preload/support/valgrind.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    /* Go's runtime takes it for its own handlers, which need half of this. */
    STACK_BYTES = 64 << 10,
    /* What a signal's frame takes, unless the thread has used AMX. */
    FRAME_BYTES = 8 << 10,
    /* That of the vector registers in a frame. */
    FRAME_ALIGNMENT = 64,
};

/* SS_AUTODISARM, which libc's headers lack: the stack is off while a handler runs on it. */
#define AUTODISARM (1U << 31)

/* What the program has asked for with SA_ONSTACK. The kernel has move_handler instead. */
struct moved_action {
    signal_handler *_Atomic handler;
    _Atomic signal_mask mask;
    atomic_int flags;
};

static const stack_t disabled = {.ss_flags = SS_DISABLE};

/* While ours is installed, the one that the program believes is. Its size is 0 if none is. */
static THREAD_LOCAL stack_t programs_stack;
static struct moved_action moved_actions[NSIG];

static bool exchange(const stack_t *stack, stack_t *previous)
{
    return syscall(SYS_sigaltstack, stack, previous) == 0;
}

static stack_t ours(const struct thread_state *thread)
{
    return (stack_t){.ss_sp = thread->signal_stack, .ss_size = STACK_BYTES};
}

static stack_t as_shown(void)
{
    return programs_stack.ss_size > 0 ? programs_stack : disabled;
}

/* Only the kernel sees a handler return, so such a stack is left to it. */
static bool disarms_itself(void)
{
    return programs_stack.ss_size > 0 && (unsigned)programs_stack.ss_flags & AUTODISARM;
}

static bool holds(stack_t stack, uintptr_t position)
{
    return stack.ss_sp && position - (uintptr_t)stack.ss_sp < stack.ss_size;
}

static bool is_installed(const struct thread_state *thread)
{
    stack_t real;

    return thread && thread->signal_stack && exchange(NULL, &real) &&
           real.ss_sp == thread->signal_stack;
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
    for (size_t depth = 1; depth < FRAME_BYTES; depth += guard_bytes) {
        ((volatile char *)memory)[guard_bytes + STACK_BYTES - depth] = 0;
    }
    return memory + guard_bytes;
}

void signal_stack_install(struct thread_state *thread, ucontext_t *context)
{
    stack_t real;

    /* One that was not set through libc, as a sanitizer's is, has handlers that we cannot move. */
    if (valgrind_is_running() || disarms_itself() || !exchange(NULL, &real) ||
        (!(real.ss_flags & SS_DISABLE) && real.ss_sp != programs_stack.ss_sp)) {
        return;
    }
    thread->signal_stack = thread->signal_stack ? thread->signal_stack : make_stack();
    real = ours(thread);
    if (real.ss_sp && exchange(&real, NULL) && context) {
        context->uc_stack = real;
    }
}

/* A sanitizer unmaps whichever one it finds when the thread ends. */
void signal_stack_remove(const struct thread_state *thread)
{
    stack_t programs = as_shown();

    if (is_installed(thread)) {
        exchange(&programs, NULL);
    }
}

static void put_ours_back(void *thread)
{
    stack_t own = ours(thread);

    exchange(&own, NULL);
}

/* The program's goes in for a moment, so that the kernel gives the answer, errors included. */
int signal_stack_exchange(const stack_t *stack, stack_t *previous)
{
    struct thread_state *thread = current_thread;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    int saved_errno = errno;
    stack_t programs = as_shown();
    /* The child of a vfork shares the thread's variables, but not its alternate stack. */
    bool is_own_process = !recording || recording->pid == getpid();
    bool was_installed = is_installed(thread) && exchange(&programs, NULL);
    int result = libc()->sigaltstack(stack, previous);

    saved_errno = result == 0 ? saved_errno : errno;
    if (result == 0 && stack && is_own_process) {
        exchange(NULL, &programs_stack);
        if (thread) {
            thread_note_lent_stack(thread, &programs_stack);
        }
    }
    /* The kernel would refuse it to a handler that is running on the program's. */
    if (was_installed && is_own_process && !disarms_itself()) {
        machine_call_on_stack(put_ours_back, thread, thread->signal_stack + STACK_BYTES);
    }
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
    return result;
}

/* Where the kernel would have put a frame of this size, which is now at the top of our stack. */
static uintptr_t rightful_top(bool wants_alternate, uintptr_t interrupted, stack_t own,
                              size_t bytes)
{
    stack_t programs = as_shown();

    if (!wants_alternate || programs.ss_size == 0 || holds(programs, interrupted)) {
        return interrupted - MACHINE_RED_ZONE;
    }
    stack_t roomy = programs.ss_size >= bytes + FRAME_ALIGNMENT ? programs : own;
    return (uintptr_t)roomy.ss_sp + roomy.ss_size;
}

/*
 * Returns how far it went. If the program's stack has overflowed, this faults with all signals
 * blocked, and so ends the process as the kernel would have. A sanitizer would check a memcpy.
 */
static ptrdiff_t move_frame(uintptr_t frame, bool wants_alternate, uintptr_t interrupted)
{
    stack_t own = current_thread ? ours(current_thread) : disabled;

    if (!holds(own, frame) || holds(own, interrupted)) {
        return 0;
    }
    uintptr_t top = (uintptr_t)own.ss_sp + own.ss_size;
    uintptr_t new_top = rightful_top(wants_alternate, interrupted, own, top - frame);
    ptrdiff_t distance = (ptrdiff_t)(new_top - new_top % FRAME_ALIGNMENT - top);
    for (uintptr_t word = top - sizeof word; word >= frame; word -= sizeof word) {
        *(volatile uintptr_t *)(word + (uintptr_t)distance) = *(const uintptr_t *)word;
    }
    return distance;
}

void signal_stack_deliver(const struct delivery *delivery, signal_handler *handler, int flags,
                          signal_mask blocked)
{
    ucontext_t *context = delivery->context;
    uintptr_t frame = machine_signal_frame(context);
    signal_mask mask;

    /* Another handler has passed the signal on, and expects us to return. */
    if ((uintptr_t)delivery->frame->stack_arguments + MACHINE_SIGNAL_CONTEXT_OFFSET !=
        (uintptr_t)context) {
        handler(delivery->number, delivery->information, context);
        return;
    }
    memcpy(&mask, &context->uc_sigmask, sizeof mask);
    mask |= blocked | (flags & SA_NODEFER ? 0 : SIGNAL_BIT(delivery->number));
    ptrdiff_t distance =
        move_frame(frame, flags & SA_ONSTACK, machine_interrupted_registers(context).sp);
    context = (void *)((char *)context + distance);
    machine_adjust_moved_context(context, distance);
    machine_enter_handler(delivery->number, (char *)delivery->information + distance, context,
                          (uintptr_t)handler, mask, delivery->frame->return_address);
}

static void move_handler(int number, siginfo_t *information, void *context)
{
    const struct moved_action *action = &moved_actions[number];

    signal_stack_deliver(&(struct delivery){number, information, context, MACHINE_FRAME()},
                         action->handler, action->flags, action->mask);
}

static bool has_to_move(const struct sigaction *action)
{
    return action->sa_flags & SA_ONSTACK && action->sa_handler != SIG_DFL &&
           action->sa_handler != SIG_IGN && action->sa_sigaction != move_handler &&
           !go_runtime_owns(action);
}

/* SA_RESETHAND leaves our mask behind, which has libc's own signals, as no sigfillset's does. */
static bool was_moved(const struct sigaction *action)
{
    signal_mask mask;

    memcpy(&mask, &action->sa_mask, sizeof mask);
    return action->sa_sigaction == move_handler ||
           (action->sa_handler == SIG_DFL && action->sa_flags & (int)SA_RESETHAND &&
            action->sa_flags & SA_ONSTACK && mask & SIGNAL_BIT(__SIGRTMIN));
}

int signal_stack_exchange_action(int number, const struct sigaction *action,
                                 struct sigaction *previous)
{
    if (number <= 0 || number >= NSIG) {
        return libc()->sigaction(number, action, previous);
    }
    struct moved_action *kept = &moved_actions[number];
    signal_handler *handler_before = kept->handler;
    signal_mask mask_before = kept->mask;
    int flags_before = kept->flags;
    struct sigaction moved;

    if (action && has_to_move(action) && (!recording || recording->pid == getpid())) {
        signal_mask mask;
        memcpy(&mask, &action->sa_mask, sizeof mask);
        kept->handler = action->sa_sigaction;
        kept->mask = mask & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
        kept->flags = action->sa_flags;
        moved = *action;
        moved.sa_sigaction = move_handler;
        moved.sa_flags |= SA_SIGINFO;
        /* A second signal's handler would otherwise start on our stack, on top of this one. */
        memset(&moved.sa_mask, 0xff, sizeof moved.sa_mask);
        action = &moved;
    }
    int result = libc()->sigaction(number, action, previous);
    if (result == 0 && previous && was_moved(previous)) {
        previous->sa_sigaction =
            previous->sa_handler == SIG_DFL ? previous->sa_sigaction : handler_before;
        previous->sa_flags &= flags_before | ~SA_SIGINFO;
        memcpy(&previous->sa_mask, &mask_before, sizeof mask_before);
    }
    return result;
}

sighandler_t signal_stack_as_shown(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};

    if (action.sa_sigaction == move_handler) {
        action.sa_sigaction = moved_actions[number].handler;
    }
    return action.sa_handler;
}
