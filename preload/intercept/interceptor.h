/*
 * Intercepts the functions of a runtime, such as CUDA's, without exporting their names: an export
 * would make the runtime look present where it is not. A runtime's folder only has to expand
 * DEFINE_INTERCEPTOR over its table of names. When a library that defines one of them is loaded,
 * redefinition.c points that definition to an entry, which leads to the name's wrapper:
 *
 *   caller -> entry -> wrapper -> handler -> interceptor_forward -> the library's function
 *
 * The functions may take and return only integers, pointers and small structures of them. Their
 * argument words are passed on unread, so one wrapper serves every version of a prototype.
 */
#ifndef PRELOAD_INTERCEPT_INTERCEPTOR_H
#define PRELOAD_INTERCEPT_INTERCEPTOR_H

#define INTERCEPTOR_ENTRY_COUNT 8192
#define INTERCEPTED_BYTES 48
#if defined(__x86_64__)
#define INTERCEPTOR_ENTRY_BYTES 11
#else
#define INTERCEPTOR_ENTRY_BYTES 8
#endif

#ifndef __ASSEMBLER__

#include "preload/state/runtime.h"
#include "preload/support/dynamic_section.h"
#include "preload/support/machine.h"
#include "preload/support/system.h"

/* `callee` holds the bits of a pointer: the register for a double is the one that is free. */
typedef uintptr_t interceptor_wrapper(MACHINE_PARAMETERS, double callee);

struct interceptor {
    const struct runtime *runtime;
    const char *symbol;
    /* For a name that other libraries may use too: one that only the runtime defines. Or NULL. */
    const char *marker;
    interceptor_wrapper *wrapper;
    /* Of the symbol, from the first search on. */
    uint32_t hash;
};

/* One library's definition of one function. */
struct intercepted {
    /* The entry's code expects this first. */
    interceptor_wrapper *wrapper;
    const void *target;
    struct dynamic_section library;
    /* The same for all functions of a library, and another each time that it is loaded. */
    uint64_t load_number;
    /* In the library's table of symbols. */
    const Elf64_Sym *definition;
};

struct arguments {
    uintptr_t registers[MACHINE_ARGUMENT_REGISTERS];
    const struct machine_frame *frame;
    const struct intercepted *callee;
    const struct interceptor *interceptor;
};

/*
 * Calls of `symbol` run handler(&arguments, description) instead. The wrapper is a local symbol of
 * that name, by which the tool and debuggers know its frame. The linker gathers the interceptors,
 * since libraries are searched before any constructor of ours has run.
 */
#define DEFINE_INTERCEPTOR(runtime, symbol, marker, handler, description)                          \
    static interceptor_wrapper intercept_##symbol __asm__(#symbol);                                \
    static struct interceptor interceptor_of_##symbol                                              \
        __attribute__((used, aligned(8), section("profshim_interceptors"))) = {                    \
            runtime, #symbol, marker, intercept_##symbol, 0};                                      \
    static uintptr_t intercept_##symbol(MACHINE_PARAMETERS, double callee)                         \
    {                                                                                              \
        struct arguments arguments = {{MACHINE_ARGUMENTS},                                         \
                                      MACHINE_FRAME(),                                             \
                                      interceptor_callee(callee),                                  \
                                      &interceptor_of_##symbol};                                   \
        return handler(&arguments, description);                                                   \
    }

static inline const struct intercepted *interceptor_callee(double bits)
{
    union {
        double bits;
        const struct intercepted *callee;
    } word = {bits};

    return word.callee;
}

/* These two are for one thread at a time. The address to call instead; 0 when all are taken. */
uintptr_t interceptor_add(struct intercepted intercepted);
/* Frees the entries that `is_in_use` disowns. */
void interceptor_release(bool (*is_in_use)(const struct intercepted *, uintptr_t entry));

/* NULL unless the address is one that interceptor_add gave. */
const struct intercepted *interceptor_at(uintptr_t address);
/* As dlsym, for our own calls, which must not be intercepted. */
void *interceptor_find_original(void *library, const char *name);
/* Another function of the callee's library, or NULL. It takes no lock. */
const void *interceptor_find_beside(const struct intercepted *callee, const char *name);

/* `library` begins the file's name. Unlike dladdr, it does not wait for constructors. */
bool interceptor_is_in_library(const void *code, const char *library);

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

static inline uintptr_t interceptor_forward(const struct arguments *arguments, size_t word_count)
{
    size_t on_stack =
        word_count > MACHINE_ARGUMENT_REGISTERS ? word_count - MACHINE_ARGUMENT_REGISTERS : 0;

    return machine_call(arguments->callee->target, arguments->registers,
                        arguments->frame->stack_arguments, on_stack);
}

#endif
#endif
