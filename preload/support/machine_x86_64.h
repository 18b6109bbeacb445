/* Part of machine.h. */
#ifndef PRELOAD_SUPPORT_MACHINE_X86_64_H
#define PRELOAD_SUPPORT_MACHINE_X86_64_H

#define MACHINE_CLOCK_SOURCE "tsc"
#define MACHINE_UNWIND_LIBRARY "libunwind-x86_64.so.8"
#define MACHINE_RELOCATION_CALL R_X86_64_JUMP_SLOT
#define MACHINE_RELOCATION_ADDRESS R_X86_64_GLOB_DAT
#define MACHINE_RELOCATION_POINTER R_X86_64_64

#define MACHINE_PARAMETERS                                                                         \
    uintptr_t rdi, uintptr_t rsi, uintptr_t rdx, uintptr_t rcx, uintptr_t r8, uintptr_t r9
#define MACHINE_ARGUMENTS rdi, rsi, rdx, rcx, r8, r9

enum {
    MACHINE_ARGUMENT_REGISTERS = 6,
    /* Bytes below the stack pointer that a leaf function may use. */
    MACHINE_RED_ZONE = 128,
    /* Whether an argument of over 16 bytes goes by its address, and not as stack words. */
    MACHINE_PASSES_LARGE_BY_ADDRESS = 0,
    /* The mark in a symbol's st_other of a function that keeps more registers than usual. */
    MACHINE_SYMBOL_OTHER_CONVENTION = 0,
};

struct machine_frame {
    uintptr_t caller_frame_pointer;
    uintptr_t return_address;
    uintptr_t stack_arguments[];
};

#define MACHINE_FRAME() ((const struct machine_frame *)__builtin_frame_address(0))

static inline uintptr_t machine_code_address(uintptr_t stored)
{
    return stored;
}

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

static inline bool machine_is_fork_call(uintptr_t system_call)
{
    return system_call == SYS_fork || system_call == SYS_vfork;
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

#endif
