/*
 * A runtime is a library whose calls profshim follows, such as CUDA. Its folder defines one of
 * these, and nothing outside that folder needs to know of it.
 */
#ifndef PRELOAD_STATE_RUNTIME_H
#define PRELOAD_STATE_RUNTIME_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct frame_source;

/* Only the name is required. No hook runs for a runtime that PROFSHIM_RUNTIMES leaves out. */
struct runtime {
    /* As in that variable, and in the `kind` of its calls. */
    const char *name;
    /* The variable through which it finds us, if it has one. The program may set it after all. */
    const char *variable;
    /* Once, in a process that is being measured. */
    void (*start)(void);
    /* Before the constructors of each module that is loaded, with an address of its code. */
    void (*on_load)(uintptr_t code);
    /* Called after each on_load, until some runtime has found one: see unwind/frame_source.h. */
    const struct frame_source *(*find_frame_source)(uintptr_t code);
    /* In the child, with signals blocked. It may run before `start` has. */
    void (*after_fork)(void);
    /* When main returns or exit is called, before any exit handler. */
    void (*end_main)(void);
    /* Just before the report, however the process exits. It may run in a signal handler. */
    void (*finish)(void);

    bool is_left_out;
    atomic_bool has_started;
};

/* The linker makes the list, which is needed before any constructor has run. */
#define DEFINE_RUNTIME(identifier, ...)                                                            \
    struct runtime identifier                                                                      \
        __attribute__((used, aligned(8), section("profshim_runtimes"))) = {__VA_ARGS__}

extern struct runtime __start_profshim_runtimes[] __attribute__((weak));
extern struct runtime __stop_profshim_runtimes[] __attribute__((weak));

#define FOR_EACH_RUNTIME(each)                                                                     \
    for (struct runtime * (each) = __start_profshim_runtimes; (each) != __stop_profshim_runtimes;  \
         (each)++)

/* Reads PROFSHIM_RUNTIMES, the first time. It needs only the environment. */
void runtimes_choose(void);
/* Warns of a bad value, and notes what is left out. It needs the recording. */
void runtimes_explain_choice(void);

#endif
