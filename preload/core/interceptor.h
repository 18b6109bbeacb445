/*
 * Wrappers for library functions that take only integers, pointers and small structures of them.
 * They pass the machine's argument words on unread, so one serves every version of a prototype.
 */
#ifndef PRELOAD_CORE_INTERCEPTOR_H
#define PRELOAD_CORE_INTERCEPTOR_H

#include "preload/support/machine.h"
#include "preload/support/system.h"

struct arguments {
    uintptr_t registers[MACHINE_ARGUMENT_REGISTERS];
    const struct machine_frame *frame;
};

struct binding;

struct intercepted {
    const char *symbol;
    /* The real library's file name begins so, as in "libgomp". */
    const char *library;
    /* Where its callers' calls go. */
    struct binding *_Atomic bindings;
};

#define INTERCEPTOR_PROTOTYPE(name) uintptr_t name(MACHINE_PARAMETERS)

/* Exports `symbol`, which calls handler(&arguments, &intercepted, description). */
#define DEFINE_INTERCEPTOR(symbol_, library_, handler, description)                                \
    EXPORTED INTERCEPTOR_PROTOTYPE(intercept_##symbol_) __asm__(#symbol_);                         \
    INTERCEPTOR_PROTOTYPE(intercept_##symbol_)                                                     \
    {                                                                                              \
        static struct intercepted intercepted = {.symbol = #symbol_, .library = (library_)};       \
        struct arguments arguments = {{MACHINE_ARGUMENTS}, MACHINE_FRAME()};                       \
        return handler(&arguments, &intercepted, description);                                     \
    }

static inline uintptr_t argument_word(const struct arguments *arguments, size_t position)
{
    return position < MACHINE_ARGUMENT_REGISTERS
               ? arguments->registers[position]
               : arguments->frame->stack_arguments[position - MACHINE_ARGUMENT_REGISTERS];
}

static inline const void *interceptor_caller(const struct arguments *arguments)
{
    return (const void *)arguments->frame->return_address;
}

/* What the caller would have reached without us, or NULL if no such library is loaded. */
const void *interceptor_target(struct intercepted *intercepted, const void *caller);
/* Unlike dladdr, it does not wait for constructors and destructors. */
bool interceptor_is_in_library(const void *code, const char *library);

static inline uintptr_t interceptor_forward(const void *target, const struct arguments *arguments,
                                            size_t word_count)
{
    size_t on_stack =
        word_count > MACHINE_ARGUMENT_REGISTERS ? word_count - MACHINE_ARGUMENT_REGISTERS : 0;

    return machine_call(target, arguments->registers, arguments->frame->stack_arguments, on_stack);
}

#endif
