/* All that a new runtime needs. The tests link it into a copy of the library. */
#include "preload/intercept/interceptor.h"
#include "preload/recorder/recorder.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"

static void end_main(void)
{
    note_add("the toy saw main end");
}

static DEFINE_RUNTIME(toy_runtime, .name = "toy", .end_main = end_main);

static __attribute__((noinline)) uintptr_t measure(const struct arguments *arguments, bool is_scope)
{
    struct thread_state *thread = session_thread();
    struct operation operation = {
        .name = arguments->interceptor->symbol,
        .id = (uintptr_t)arguments->interceptor,
        .kind = CALL_API,
        .runtime = &toy_runtime,
        .is_scope = is_scope,
    };
    struct call_origin origin = {.caller = interceptor_caller(arguments)};
    bool entered = thread && recorder_enter(thread, &operation, origin);
    uintptr_t result = interceptor_forward(arguments, 1);

    if (entered) {
        recorder_leave(thread, &toy_runtime,
                       (struct call_outcome){.bytes = is_scope ? 0 : argument_word(arguments, 0)});
    }
    return result;
}

DEFINE_INTERCEPTOR(&toy_runtime, toy_run, NULL, measure, true)
DEFINE_INTERCEPTOR(&toy_runtime, toy_send, NULL, measure, false)
