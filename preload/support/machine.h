/*
 * What the shim knows of the processor and its calling convention. Each processor's header has:
 *
 *   struct machine_frame   a function's return address, and its caller's frame pointer and stack
 *                          arguments, which begin at the caller's stack pointer
 *   MACHINE_FRAME()        the running function's, which lasts until the end of the block
 *   machine_is_at_system_call
 *                          whether a signal came as a system call returned, or was to restart
 *   machine_is_at_fault    the same for a page fault, if the registers show it
 *   machine_signal_frame   the stack pointer with which the kernel started a context's handler
 *   machine_adjust_moved_context
 *                          mends the pointers in a copy of that frame, which lie within it
 *   machine_code_address   an address of code as it is stored, less any signature
 *   MACHINE_SP, MACHINE_FP the stack and frame pointers, by DWARF's numbers like all registers
 *   MACHINE_CALLEE_SAVED   the other registers that a function gives back unchanged
 *
 * A source file whose name ends in a processor's is empty on the others.
 */
#ifndef PRELOAD_SUPPORT_MACHINE_H
#define PRELOAD_SUPPORT_MACHINE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

struct machine_registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
    /* Has the other registers. May be NULL. */
    const ucontext_t *context;
};

#if defined(__x86_64__)
#include "preload/support/machine_x86_64.h"
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include "preload/support/machine_aarch64.h"
#else
#error "profshim runs on x86-64 and little-endian aarch64 only"
#endif

static inline struct machine_registers machine_interrupted_registers(const ucontext_t *context)
{
    return (struct machine_registers){
        .pc = *machine_context_register(context, MACHINE_PC),
        .sp = *machine_context_register(context, MACHINE_SP),
        .fp = *machine_context_register(context, MACHINE_FP),
        .context = context,
    };
}

/* Calls a function that takes integers and pointers, with the given registers and stack words. */
uintptr_t machine_call(const void *function, const uintptr_t registers[MACHINE_ARGUMENT_REGISTERS],
                       const uintptr_t *stack_words, size_t stack_word_count);

void machine_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

/* Starts a handler as the kernel does: on the context's frame, with the mask, to return there. */
_Noreturn void machine_enter_handler(int number, void *information, ucontext_t *context,
                                     uintptr_t handler, uint64_t mask, uintptr_t restorer);

#endif
