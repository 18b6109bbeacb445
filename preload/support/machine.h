/* What the shim knows of the processor and its calling convention. */
#ifndef PRELOAD_SUPPORT_MACHINE_H
#define PRELOAD_SUPPORT_MACHINE_H

#if !defined(__x86_64__)
#error "profshim runs on x86-64 only"
#endif

#include <elf.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define MACHINE_CLOCK_SOURCE "tsc"
#define MACHINE_UNWIND_LIBRARY "libunwind-x86_64.so.8"
#define MACHINE_UNWIND_FRAME_POINTER UNW_X86_64_RBP
#define MACHINE_RELOCATION_CALL R_X86_64_JUMP_SLOT
#define MACHINE_RELOCATION_ADDRESS R_X86_64_GLOB_DAT
#define MACHINE_RELOCATION_POINTER R_X86_64_64

enum {
    MACHINE_ARGUMENT_REGISTERS = 6,
    /* Bytes below the stack pointer that a leaf function may use. */
    MACHINE_RED_ZONE = 128,
};

/* What __builtin_frame_address(0) points to. */
struct machine_frame {
    uintptr_t caller_frame_pointer;
    uintptr_t return_address;
    uintptr_t stack_arguments[];
};

struct machine_registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

static inline uint64_t machine_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline struct machine_registers machine_interrupted_registers(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;

    return (struct machine_registers){
        .pc = (uintptr_t)registers[REG_RIP],
        .sp = (uintptr_t)registers[REG_RSP],
        .fp = (uintptr_t)registers[REG_RBP],
    };
}

/* Where a longjmp will land. glibc keeps it rotated, and mixed with a secret of the process's. */
static inline uintptr_t machine_jump_stack_pointer(const uintptr_t *jump_buffer)
{
    const unsigned stack_pointer_word = 6;
    const unsigned rotation = 17;
    uintptr_t word = jump_buffer[stack_pointer_word];
    uintptr_t secret;

    __asm__("movq %%fs:0x30, %0" : "=r"(secret));
    return (word >> rotation | word << (64 - rotation)) ^ secret;
}

/* Calls a function that takes integers and pointers, with the given registers and stack words. */
uintptr_t machine_call(const void *function, const uintptr_t registers[MACHINE_ARGUMENT_REGISTERS],
                       const uintptr_t *stack_words, size_t stack_word_count);

void machine_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

#endif
