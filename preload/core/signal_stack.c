#include "preload/core/signal_stack.h"

#include "preload/core/following.h"
#include "preload/support/go_runtime.h"
#include "preload/support/libc.h"
#include "preload/support/valgrind.h"

#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    /* Go's runtime takes it for its own handlers, which need half of this. */
    STACK_BYTES = 64 << 10,
    /* What a signal's frame takes, unless the thread has used AMX. */
    FRAME_BYTES = 8 << 10,
};

/* SS_AUTODISARM, which libc's headers lack: the stack is off while a handler runs on it. */
#define AUTODISARM (1U << 31)

struct moved_call {
    signal_handler *handler;
    int number;
    siginfo_t *information;
    ucontext_t *context;
    stack_t stack;
    signal_mask mask;
};

static const stack_t disabled = {.ss_flags = SS_DISABLE};

/* While ours is installed, the one that the program believes is. Its size is 0 if none is. */
static THREAD_LOCAL stack_t programs_stack;
/* While a moved handler runs, and ours is not installed: the stack pointer that it interrupted. */
static THREAD_LOCAL uintptr_t moved_from;

/* Those with SA_ONSTACK. */
static signal_handler *_Atomic programs_handlers[NSIG];
static atomic_bool takes_information[NSIG];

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
    if (valgrind_is_running() || !exchange(NULL, &real) ||
        (!(real.ss_flags & SS_DISABLE) && real.ss_sp != programs_stack.ss_sp)) {
        return;
    }
    thread->signal_stack = thread->signal_stack ? thread->signal_stack : make_stack();
    real = ours(thread);
    if (real.ss_sp && moved_from == 0 && exchange(&real, NULL) && context) {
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

void signal_stack_reclaim(struct thread_state *thread, ucontext_t *context)
{
    uintptr_t position = machine_interrupted_registers(context).sp;
    stack_t real = context->uc_stack;

    if (moved_from != 0 && (real.ss_size > 0 ? !holds(real, position)
                                             : call_stacks_was_left(&thread->calls, thread->stack,
                                                                    moved_from - 1, position))) {
        programs_stack = real;
        moved_from = 0;
        context->uc_stack = ours(thread);
    }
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
            following_note_stack(thread, &programs_stack);
        }
    }
    if (was_installed && is_own_process) {
        stack_t own = ours(thread);
        exchange(&own, NULL);
    }
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
    return result;
}

static void run_moved(void *argument)
{
    const struct moved_call *call = argument;
    int saved_errno = errno;

    exchange(&call->stack, NULL);
    system_change_signal_mask(SIG_SETMASK, call->mask);
    errno = saved_errno;
    call->handler(call->number, call->information, call->context);
    system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
}

/* The signal's frame stays on our stack, which is therefore out of use until the handler is done.
 */
void signal_stack_call(signal_handler *handler, bool wants_alternate, int number,
                       siginfo_t *information, ucontext_t *context)
{
    struct thread_state *thread = current_thread;
    stack_t own = thread ? ours(thread) : disabled;
    stack_t programs = as_shown();
    /* A stack overflow would leave no room elsewhere. A sanitizer counts on the stack it found. */
    bool may_stay = programs.ss_size == 0 && (number == SIGSEGV || number == SIGBUS);

    if (may_stay || !holds(own, (uintptr_t)__builtin_frame_address(0)) ||
        holds(own, machine_interrupted_registers(context).sp)) {
        handler(number, information, context);
        return;
    }
    uintptr_t position = machine_interrupted_registers(context).sp;
    bool uses_alternate = wants_alternate && programs.ss_size > 0 && !holds(programs, position);
    struct moved_call call = {
        .handler = handler,
        .number = number,
        .information = information,
        .context = context,
        .stack = (unsigned)programs.ss_flags & AUTODISARM ? disabled : programs,
        .mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0),
    };

    moved_from = position;
    context->uc_stack = programs;
    machine_call_on_stack(run_moved, &call,
                          uses_alternate ? (char *)programs.ss_sp + programs.ss_size
                                         : (char *)position - MACHINE_RED_ZONE);
    programs_stack = context->uc_stack;
    context->uc_stack = own;
    moved_from = 0;
    exchange(&own, NULL);
}

static void move_handler(int number, siginfo_t *information, void *context)
{
    signal_stack_call(programs_handlers[number], true, number, information, context);
}

int signal_stack_exchange_action(int number, const struct sigaction *action,
                                 struct sigaction *previous)
{
    if (number <= 0 || number >= NSIG) {
        return libc()->sigaction(number, action, previous);
    }
    signal_handler *handler_before = programs_handlers[number];
    bool took_information = takes_information[number];
    struct sigaction moved;

    if (action && action->sa_flags & SA_ONSTACK && action->sa_handler != SIG_DFL &&
        action->sa_handler != SIG_IGN && action->sa_sigaction != move_handler &&
        (!recording || recording->pid == getpid()) && !go_runtime_owns(action)) {
        programs_handlers[number] = action->sa_sigaction;
        takes_information[number] = action->sa_flags & SA_SIGINFO;
        moved = *action;
        moved.sa_sigaction = move_handler;
        moved.sa_flags |= SA_SIGINFO;
        action = &moved;
    }
    int result = libc()->sigaction(number, action, previous);
    if (result == 0 && previous && previous->sa_sigaction == move_handler) {
        previous->sa_sigaction = handler_before;
        previous->sa_flags &= took_information ? ~0 : ~SA_SIGINFO;
    }
    return result;
}

sighandler_t signal_stack_as_shown(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};

    if (action.sa_sigaction == move_handler) {
        action.sa_sigaction = programs_handlers[number];
    }
    return action.sa_handler;
}
