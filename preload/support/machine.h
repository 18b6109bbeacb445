/*
 * What the shim knows of the processor and its calling convention. Each processor's header has:
 *
 *   struct machine_frame   a function's return address, and its caller's frame pointer and stack
 *                          arguments, which begin at the caller's stack pointer
 *   MACHINE_FRAME()        the running function's, which lasts until the end of the block
 *   machine_code_address   an address of code as it is stored, less any signature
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
    /* Where a call leaves its return address; 0 if that is on the stack. */
    uintptr_t link;
};

#if defined(__x86_64__)
#include "preload/support/machine_x86_64.h"
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include "preload/support/machine_aarch64.h"
#else
#error "profshim runs on x86-64 and little-endian aarch64 only"
#endif

/* Calls a function that takes integers and pointers, with the given registers and stack words. */
uintptr_t machine_call(const void *function, const uintptr_t registers[MACHINE_ARGUMENT_REGISTERS],
                       const uintptr_t *stack_words, size_t stack_word_count);

void machine_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

#endif
