/* Part of machine.h. */
#ifndef PRELOAD_SUPPORT_MACHINE_AARCH64_H
#define PRELOAD_SUPPORT_MACHINE_AARCH64_H

#define MACHINE_CLOCK_SOURCE "arch_sys_counter"
#define MACHINE_UNWIND_LIBRARY NULL
#define MACHINE_RELOCATION_CALL R_AARCH64_JUMP_SLOT
#define MACHINE_RELOCATION_ADDRESS R_AARCH64_GLOB_DAT
#define MACHINE_RELOCATION_POINTER R_AARCH64_ABS64

#define MACHINE_PARAMETERS                                                                         \
    uintptr_t x0, uintptr_t x1, uintptr_t x2, uintptr_t x3, uintptr_t x4, uintptr_t x5,            \
        uintptr_t x6, uintptr_t x7
#define MACHINE_ARGUMENTS x0, x1, x2, x3, x4, x5, x6, x7

enum {
    MACHINE_ARGUMENT_REGISTERS = 8,
    MACHINE_RED_ZONE = 0,
    MACHINE_PASSES_LARGE_BY_ADDRESS = 1,
    /* STO_AARCH64_VARIANT_PCS, which older headers lack. */
    MACHINE_SYMBOL_OTHER_CONVENTION = 0x80,
};

enum {
    MACHINE_FP = 29,
    MACHINE_LINK = 30,
    MACHINE_SP = 31,
    MACHINE_PC = 32,
    MACHINE_REGISTER_COUNT,
    MACHINE_CALLEE_SAVED_COUNT = 10,
    /* From the stack pointer that a signal handler returns with, past the siginfo_t. */
    MACHINE_SIGNAL_CONTEXT_OFFSET = 128,
};

#define MACHINE_CALLEE_SAVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 28

/* The compiler's own record may lie anywhere in a frame, so this is a copy that says more. */
struct machine_frame {
    const uintptr_t *stack_arguments;
    uintptr_t caller_frame_pointer;
    uintptr_t return_address;
};

/* clang's __builtin_dwarf_cfa gives the frame pointer. */
#if defined(__clang__)
#define MACHINE_CALLERS_STACK_POINTER() __builtin_sponentry()
#else
#define MACHINE_CALLERS_STACK_POINTER() __builtin_dwarf_cfa()
#endif

#define MACHINE_FRAME()                                                                            \
    (&(const struct machine_frame){                                                                \
        .stack_arguments = MACHINE_CALLERS_STACK_POINTER(),                                        \
        .caller_frame_pointer = *(const uintptr_t *)__builtin_frame_address(0),                    \
        .return_address = (uintptr_t)__builtin_return_address(0),                                  \
    })

static inline uintptr_t machine_code_address(uintptr_t stored)
{
    register uintptr_t link __asm__("x30") = stored;

    /* xpaclri, which does nothing on a processor without pointer authentication. */
    __asm__("hint #7" : "+r"(link));
    return link;
}

static inline uint64_t machine_ticks(void)
{
    uint64_t ticks;

    /* Without the barrier, the counter may be read long before its turn. */
    __asm__ __volatile__("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* The kernel keeps x0 to x30, sp and pc one after another. */
static inline const uintptr_t *machine_context_register(const ucontext_t *context, unsigned number)
{
    return (const uintptr_t *)((const char *)context + offsetof(ucontext_t, uc_mcontext.regs)) +
           number;
}

static inline bool machine_is_at_system_call(const ucontext_t *context)
{
    const uint32_t svc = 0xd4000001;
    const uintptr_t smallest_page = 4096;
    const uint32_t *code = (const uint32_t *)context->uc_mcontext.pc;

    return code[0] == svc || ((uintptr_t)code % smallest_page != 0 && code[-1] == svc);
}

static inline bool machine_is_at_fault(const ucontext_t *context)
{
    (void)context;
    return false;
}

static inline uintptr_t machine_signal_frame(const ucontext_t *context)
{
    return (uintptr_t)context - MACHINE_SIGNAL_CONTEXT_OFFSET;
}

/* Records follow the registers. Where long vectors do not fit there, one points to the rest. */
static inline void machine_adjust_moved_context(ucontext_t *context, ptrdiff_t distance)
{
    const uint32_t extra_magic = 0x45585401;
    struct {
        uint32_t magic;
        uint32_t bytes;
        uintptr_t rest;
    } *record = (void *)context->uc_mcontext.__reserved;

    while (record->bytes != 0 && record->magic != extra_magic) {
        record = (void *)((char *)record + record->bytes);
    }
    if (record->magic == extra_magic) {
        record->rest += (uintptr_t)distance;
    }
}

/* There is only clone. */
static inline bool machine_is_fork_call(uintptr_t system_call)
{
    (void)system_call;
    return false;
}

uintptr_t machine_jump_stack_pointer(const uintptr_t *jump_buffer);

#endif
