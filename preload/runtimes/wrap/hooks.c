#include "preload/runtimes/wrap/hooks.h"

#include "preload/intercept/loaded_module.h"
#include "preload/recorder/calibration.h"
#include "preload/recorder/function_calls.h"
#include "preload/recorder/hooked_calls.h"
#include "preload/recorder/recorder.h"
#include "preload/recorder/wrapped_calls.h"
#include "preload/runtimes/wrap/trampolines.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/support/loader_error.h"
#include "preload/unwind/detours.h"

#include <dlfcn.h>
#include <sys/syscall.h>

static struct hook hooks[HOOK_COUNT];
/* None before the first is free, and all from the second on are. */
static uint32_t first_free;
static uint32_t end_of_used;

/*
 * A detour has no frame of its own. libgcc tells frames apart by their addresses, so for it a
 * detour has to claim one; but the libunwind that we use too would take that for the stack pointer.
 */
static uintptr_t choose_frame_shift(void)
{
    struct loader_error *error = loader_error_set_aside();
    const void *raise_exception = dlsym(RTLD_DEFAULT, "_Unwind_RaiseException");
    struct loaded_module unwinder;

    loader_error_put_back(error);
    if (raise_exception && loaded_module_find((uintptr_t)raise_exception, &unwinder) &&
        name_matches("libunwind.so.8*", unwinder.name)) {
        return 0;
    }
    return sizeof(uintptr_t);
}

void hooks_start(void)
{
    trampolines_start();
    detours_start(trampoline_detours, choose_frame_shift());
}

struct hook *hooks_add(struct hook hook)
{
    while (first_free < end_of_used && hooks[first_free].owner != 0) {
        first_free++;
    }
    if (first_free == HOOK_COUNT) {
        NOTE_ONCE("PROFSHIM_WRAP matches over %d imports, and calls of the rest are not counted; "
                  "name fewer functions",
                  HOOK_COUNT);
        return NULL;
    }
    end_of_used += first_free == end_of_used;
    hook.name_hash = index_hash_text(hook.name);
    hooks[first_free] = hook;
    return &hooks[first_free];
}

uintptr_t hooks_entry(const struct hook *hook)
{
    return (uintptr_t)trampoline_entries + (uintptr_t)(hook - hooks) * HOOK_ENTRY_BYTES;
}

void hooks_release(uint16_t owner)
{
    for (uint32_t number = 0; number < end_of_used; number++) {
        if (hooks[number].owner == owner) {
            hooks[number].owner = 0;
        }
    }
    first_free = 0;
}

static void (*volatile hooked_empty_function)(void);

static void empty_function(void)
{
}

static void make_empty_call(void)
{
    hooked_empty_function();
    /* The hook needs this function's frame, which a tail call would take away. */
    __asm__ __volatile__("");
}

void hooks_measure_overhead(void)
{
    const uint16_t no_module = UINT16_MAX;
    struct hook empty = {.target = (uintptr_t)empty_function,
                         .name = "empty",
                         .owner = no_module,
                         .is_measured = true};
    const struct hook *hook = trampolines_refusal() ? NULL : hooks_add(empty);

    if (hook) {
        hooked_empty_function = (void (*)(void))hooks_entry(hook);
        calibrate(CALL_WRAP, make_empty_call);
        hooks_release(no_module);
    }
}

static bool makes_process(uintptr_t system_call)
{
    return system_call == SYS_clone || system_call == SYS_clone3 ||
           machine_is_fork_call(system_call);
}

static COLD void watch(struct thread_state *thread, enum watch watch,
                       const struct machine_frame *frame, uintptr_t first_argument)
{
    if (thread->calls.may_be_in_child && !hooked_calls_is_in_measured_process(thread)) {
        return;
    }
    if (watch == WATCH_JUMP) {
        recorder_unwind_to(thread, machine_jump_stack_pointer((const uintptr_t *)first_argument));
    } else if (watch == WATCH_CATCH) {
        recorder_unwind_to(thread, (uintptr_t)frame->stack_arguments);
    } else if (watch == WATCH_NEW_CONTEXT) {
        thread_note_lent_stack(thread, &((const ucontext_t *)first_argument)->uc_stack);
    } else if (watch == WATCH_SWITCH) {
        function_calls_note_switch(thread);
    } else if (watch == WATCH_NEW_PROCESS || makes_process(first_argument)) {
        thread->calls.may_be_in_child = true;
    }
}

static COLD void explain_lack_of_detours(void)
{
    NOTE_ONCE("wrapped functions are called from over %d places, and calls from the rest are not "
              "counted; name fewer in PROFSHIM_WRAP",
              DETOUR_COUNT);
}

static COLD void explain_unknown_thread(void)
{
    NOTE_ONCE("some wrapped calls are not counted: their thread was ending, or was not made by "
              "pthread_create");
}

/* Returns the detour that the call has to take, if any. */
static uintptr_t measure(struct thread_state *thread, const struct hook *hook,
                         const struct machine_frame *frame)
{
    struct operation operation = {.name = hook->name, .id = hook->name_hash, .kind = CALL_WRAP};

    if (detours_hold(frame->return_address)) {
        wrapped_calls_enter(thread, &operation, frame, true);
        return 0;
    }
    uintptr_t detour = detours_find(frame->return_address);
    if (detour == 0) {
        explain_lack_of_detours();
        return 0;
    }
    return wrapped_calls_enter(thread, &operation, frame, false) ? detour : 0;
}

/* No thread is adopted here: that allocates, and the caller may be an allocator. */
struct route hook_entered(uint32_t number, const struct machine_frame *frame,
                          uintptr_t first_argument)
{
    const struct hook *hook = &hooks[number];
    struct thread_state *thread = current_thread;

    /* Only a jump lies between the slot's load and ours, and on Arm that does not order them. */
    atomic_thread_fence(memory_order_acquire);
    struct route route = {.target = __atomic_load_n(&hook->target, __ATOMIC_RELAXED)};

    if (!thread && session_running && hook->is_measured) {
        explain_unknown_thread();
    }
    if (!thread || !session_running) {
        return route;
    }
    if (hook->is_measured) {
        route.detour = measure(thread, hook, frame);
    }
    if (hook->watch != WATCH_NONE) {
        watch(thread, hook->watch, frame, first_argument);
    }
    return route;
}

void hook_returned(const struct machine_frame *frame)
{
    struct thread_state *thread = current_thread;

    if (thread && session_running) {
        wrapped_calls_leave(thread, frame);
    }
}
