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

enum {
    MACHINE_FP = 6,
    MACHINE_SP = 7,
    MACHINE_PC = 16,
    /* There is no link register, since a call leaves its return address on the stack. */
    MACHINE_LINK = MACHINE_PC,
    MACHINE_REGISTER_COUNT,
    MACHINE_CALLEE_SAVED_COUNT = 5,
    /* From the stack pointer that a signal handler returns with, to the interrupted context. */
    MACHINE_SIGNAL_CONTEXT_OFFSET = 0,
};

#define MACHINE_CALLEE_SAVED 3, 12, 13, 14, 15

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

static inline const uintptr_t *machine_context_register(const ucontext_t *context, unsigned number)
{
    static const uint8_t places[MACHINE_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    return (const uintptr_t *)&context->uc_mcontext.gregs[places[number]];
}

/* The `syscall` instruction, of two bytes, leaves its return address in rcx. */
static inline bool machine_is_at_system_call(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;

    return registers[REG_RCX] == registers[REG_RIP] || registers[REG_RCX] == registers[REG_RIP] + 2;
}

/* A fault sets the resume flag. So does an interrupt in the middle of a `rep` instruction. */
static inline bool machine_is_at_fault(const ucontext_t *context)
{
    const greg_t resume_flag = 1 << 16;

    return context->uc_mcontext.gregs[REG_EFL] & resume_flag;
}

static inline uintptr_t machine_signal_frame(const ucontext_t *context)
{
    return (uintptr_t)context - sizeof(uintptr_t);
}

static inline void machine_adjust_moved_context(ucontext_t *context, ptrdiff_t distance)
{
    if (context->uc_mcontext.fpregs) {
        context->uc_mcontext.fpregs = (void *)((char *)context->uc_mcontext.fpregs + distance);
    }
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
