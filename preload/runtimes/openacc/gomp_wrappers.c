/*
 * Wrappers for GCC's directives and the acc_ routines. libgomp's Fortran routines call the C ones,
 * so those need none. Queries are not measured.
 */
#include "preload/recorder/recorder.h"
#include "preload/runtimes/openacc/gomp_arguments.h"
#include "preload/runtimes/openacc/gomp_mappings.h"
#include "preload/runtimes/openacc/present_table.h"
#include "preload/session/session.h"

#include <errno.h>
#include <stdlib.h>

/* How a function's arguments are laid out. */
enum layout {
    NO_SIZE,
    SIZE_FIRST,
    SIZE_SECOND,
    SIZE_THIRD,
    /* flags, clauses */
    CLAUSES,
    DATA_START,
    DATA_END,
    /* flags, clauses, queue, count, queues to wait for */
    CLAUSES_AND_WAITS,
    /* queue, count, queues to wait for */
    WAITS,
    /* flags, function, clauses, launch tags */
    COMPUTE,
};

#define OPENACC_FUNCTIONS(X)                                                                       \
    X(GOACC_parallel_keyed, ROLE_LAUNCH, COMPUTE, COMPUTES)                                        \
    X(GOACC_data_start, ROLE_OTHER, DATA_START, OPENS_DATA)                                        \
    X(GOACC_data_end, ROLE_OTHER, DATA_END, CLOSES_DATA)                                           \
    X(GOACC_enter_data, ROLE_OTHER, CLAUSES_AND_WAITS, ENTERS)                                     \
    X(GOACC_exit_data, ROLE_OTHER, CLAUSES_AND_WAITS, EXITS)                                       \
    X(GOACC_enter_exit_data, ROLE_OTHER, CLAUSES_AND_WAITS, ENTERS_OR_EXITS)                       \
    X(GOACC_update, ROLE_OTHER, CLAUSES_AND_WAITS, UPDATES)                                        \
    X(GOACC_declare, ROLE_OTHER, CLAUSES, DECLARES)                                                \
    X(GOACC_wait, ROLE_SYNCHRONISE, WAITS, NO_EFFECT)                                              \
    X(acc_init, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                                    \
    X(acc_shutdown, ROLE_OTHER, NO_SIZE, SHUTS_DOWN)                                               \
    X(acc_malloc, ROLE_ALLOCATE, SIZE_FIRST, NO_EFFECT)                                            \
    X(acc_free, ROLE_FREE, NO_SIZE, NO_EFFECT)                                                     \
    X(acc_copyin, ROLE_OTHER, SIZE_SECOND, COPIES_IN)                                              \
    X(acc_copyin_async, ROLE_OTHER, SIZE_SECOND, COPIES_IN)                                        \
    X(acc_pcopyin, ROLE_OTHER, SIZE_SECOND, COPIES_IN)                                             \
    X(acc_present_or_copyin, ROLE_OTHER, SIZE_SECOND, COPIES_IN)                                   \
    X(acc_create, ROLE_OTHER, SIZE_SECOND, CREATES)                                                \
    X(acc_create_async, ROLE_OTHER, SIZE_SECOND, CREATES)                                          \
    X(acc_pcreate, ROLE_OTHER, SIZE_SECOND, CREATES)                                               \
    X(acc_present_or_create, ROLE_OTHER, SIZE_SECOND, CREATES)                                     \
    X(acc_copyout, ROLE_OTHER, SIZE_SECOND, COPIES_OUT)                                            \
    X(acc_copyout_async, ROLE_OTHER, SIZE_SECOND, COPIES_OUT)                                      \
    X(acc_copyout_finalize, ROLE_OTHER, SIZE_SECOND, COPIES_OUT_FINALLY)                           \
    X(acc_copyout_finalize_async, ROLE_OTHER, SIZE_SECOND, COPIES_OUT_FINALLY)                     \
    X(acc_delete, ROLE_OTHER, SIZE_SECOND, DELETES)                                                \
    X(acc_delete_async, ROLE_OTHER, SIZE_SECOND, DELETES)                                          \
    X(acc_delete_finalize, ROLE_OTHER, SIZE_SECOND, DELETES_FINALLY)                               \
    X(acc_delete_finalize_async, ROLE_OTHER, SIZE_SECOND, DELETES_FINALLY)                         \
    X(acc_update_device, ROLE_OTHER, SIZE_SECOND, UPDATES_DEVICE)                                  \
    X(acc_update_device_async, ROLE_OTHER, SIZE_SECOND, UPDATES_DEVICE)                            \
    X(acc_update_self, ROLE_OTHER, SIZE_SECOND, UPDATES_HOST)                                      \
    X(acc_update_self_async, ROLE_OTHER, SIZE_SECOND, UPDATES_HOST)                                \
    X(acc_map_data, ROLE_OTHER, SIZE_THIRD, MAPS)                                                  \
    X(acc_unmap_data, ROLE_OTHER, NO_SIZE, UNMAPS)                                                 \
    X(acc_memcpy_to_device, ROLE_OTHER, SIZE_THIRD, WRITES_DEVICE)                                 \
    X(acc_memcpy_to_device_async, ROLE_OTHER, SIZE_THIRD, WRITES_DEVICE)                           \
    X(acc_memcpy_from_device, ROLE_OTHER, SIZE_THIRD, READS_DEVICE)                                \
    X(acc_memcpy_from_device_async, ROLE_OTHER, SIZE_THIRD, READS_DEVICE)                          \
    X(acc_memcpy_device, ROLE_OTHER, SIZE_THIRD, NO_EFFECT)                                        \
    X(acc_memcpy_device_async, ROLE_OTHER, SIZE_THIRD, NO_EFFECT)                                  \
    X(acc_attach, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                                  \
    X(acc_attach_async, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                            \
    X(acc_detach, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                                  \
    X(acc_detach_async, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                            \
    X(acc_detach_finalize, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                         \
    X(acc_detach_finalize_async, ROLE_OTHER, NO_SIZE, NO_EFFECT)                                   \
    X(acc_wait, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)                                              \
    X(acc_wait_async, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)                                        \
    X(acc_wait_all, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)                                          \
    X(acc_wait_all_async, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)                                    \
    X(acc_async_wait, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)                                        \
    X(acc_async_wait_all, ROLE_SYNCHRONISE, NO_SIZE, NO_EFFECT)

struct function {
    enum call_role role;
    enum layout layout;
    enum data_effect effect;
};

/* GOACC_data_end has no line of its own, so it is charged to the directive that it closes. */
struct data_construct {
    record_ref path;
    uint64_t copy_out_bytes;
    /* How many are around it, including any for which there was no memory. */
    unsigned depth;
    struct data_construct *outer;
};

static THREAD_LOCAL struct data_construct *innermost_construct;
static THREAD_LOCAL unsigned open_construct_count;

void gomp_wrappers_forget(void)
{
    for (struct data_construct *open = innermost_construct; open; open = open->outer) {
        open->path = 0;
    }
}

static void push_construct(record_ref call, const struct arguments *arguments)
{
    int saved_errno = errno;
    struct data_construct *open = malloc(sizeof *open);

    if (open) {
        *open = (struct data_construct){
            .path = call ? ((const struct record_call *)recording_at(call))->frame : 0,
            .copy_out_bytes = gomp_stays_on_host(arguments)
                                  ? 0
                                  : gomp_copy_out_bytes(gomp_clauses_at(arguments, 1)),
            .depth = open_construct_count,
            .outer = innermost_construct,
        };
        innermost_construct = open;
    }
    open_construct_count++;
    errno = saved_errno;
}

static struct data_construct pop_construct(void)
{
    struct data_construct *open = innermost_construct;

    open_construct_count -= open_construct_count > 0;
    if (!open || open->depth != open_construct_count) {
        return (struct data_construct){0};
    }
    struct data_construct construct = *open;
    innermost_construct = open->outer;
    free(open);
    return construct;
}

static uint64_t size_of_call(const struct arguments *arguments, enum layout layout)
{
    bool has_flags = layout == CLAUSES || layout == DATA_START || layout == CLAUSES_AND_WAITS ||
                     layout == COMPUTE;

    if (has_flags && gomp_stays_on_host(arguments)) {
        return 0;
    }
    switch (layout) {
    case SIZE_FIRST:
    case SIZE_SECOND:
    case SIZE_THIRD:
        return argument_word(arguments, layout - SIZE_FIRST);
    case CLAUSES:
    case DATA_START:
    case CLAUSES_AND_WAITS:
        return gomp_clause_bytes(gomp_clauses_at(arguments, 1));
    case COMPUTE:
        return gomp_clause_bytes(gomp_clauses_at(arguments, 2));
    default:
        return 0;
    }
}

static size_t word_count(const struct arguments *arguments, enum layout layout)
{
    switch (layout) {
    case WAITS:
        return gomp_words_with_wait_list(arguments, 2);
    case CLAUSES_AND_WAITS:
        return gomp_words_with_wait_list(arguments, 7);
    case COMPUTE:
        return gomp_words_with_launch_tags(arguments, 6);
    default:
        return MACHINE_ARGUMENT_REGISTERS;
    }
}

static __attribute__((noinline)) uintptr_t measure(const struct arguments *arguments,
                                                   struct function function)
{
    struct call_origin origin = {.caller = interceptor_caller(arguments)};
    struct thread_state *thread = session_thread();
    struct operation operation = {
        .name = arguments->interceptor->symbol,
        .id = (uintptr_t)arguments->interceptor,
        .kind = CALL_API,
        .runtime = &openacc_runtime,
        .role = function.role,
    };
    struct call_outcome outcome = {.bytes = size_of_call(arguments, function.layout)};

    if (function.layout == DATA_END) {
        struct data_construct construct = pop_construct();
        origin.path = construct.path;
        outcome.bytes = construct.copy_out_bytes;
    }
    bool entered = thread && recorder_enter(thread, &operation, origin);
    struct data_call data_call = {
        .thread = entered ? thread : NULL,
        .call = entered ? recorder_api_call(thread) : 0,
        .arguments = arguments,
        .effect = function.effect,
    };
    if (function.layout == DATA_START) {
        push_construct(data_call.call, arguments);
    }
    /* Inside the call's time, because its first question may be what initialises the device. */
    gomp_mappings_before(&data_call);
    if (data_call.runs_on_host) {
        recorder_become_scope(thread);
    }
    uintptr_t result = interceptor_forward(arguments, word_count(arguments, function.layout));
    if (entered) {
        outcome.failed = function.role == ROLE_ALLOCATE && outcome.bytes != 0 && result == 0;
        recorder_leave(thread, &openacc_runtime, outcome);
    }
    gomp_mappings_after(&data_call);
    return result;
}

/* A library of accumulators may have an acc_init too, so a runtime is told by one more name. */
#define DEFINE_WRAPPER(name, role, layout, effect)                                                 \
    DEFINE_INTERCEPTOR(&openacc_runtime, name, "acc_get_num_devices", measure,                     \
                       ((struct function){role, layout, effect}))
OPENACC_FUNCTIONS(DEFINE_WRAPPER)
