/*
 * caller -> entry -> enter_hook -> detour -> function -> detour -> leave_hook -> caller
 *
 * The function finds every register and every word of the stack as its caller left them, except
 * that its return address is the detour's. Calls and returns stay paired, for the branch predictor.
 * The x87 registers are not saved, since none of our code uses them.
 */
#if defined(__x86_64__)
#include "preload/support/symbols.inc"
#include "preload/unwind/detours.h"
#include "preload/unwind/dwarf_codes.h"
#include "preload/runtimes/wrap/trampolines.h"

/* Below the frame pointer. The vectors lie at the aligned stack pointer. */
#define SAVED_DETOUR -8
#define SAVED_RAX -16
#define SAVED_RDX -24
#define SAVED_RDI -32
#define SAVED_RSI -40
#define SAVED_RCX -48
#define SAVED_R8 -56
#define SAVED_R9 -64
#define SAVED_R10 -72
#define SAVED_MXCSR -76
#define CURRENT_MXCSR -80
#define SAVED_BYTES 80

#define VECTOR_BYTES 64
#define UPPER_ZMM_STATE 0x40
#define JUMP_OPCODE 0xe9

.macro make_frame vector_count
    pushq %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    movq %rsp, %rbp
    .cfi_def_cfa_register %rbp
    subq $(SAVED_BYTES + \vector_count * VECTOR_BYTES), %rsp
    andq $-VECTOR_BYTES, %rsp
.endm

.macro drop_frame
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

.macro call_keeping move, kind, call_macro, numbers:vararg
    .irp number, \numbers
    \move %\kind\number, \number * VECTOR_BYTES(%rsp)
    .endr
    .ifc \move, vmovaps
    vzeroupper
    .endif
    \call_macro
    .irp number, \numbers
    \move \number * VECTOR_BYTES(%rsp), %\kind\number
    .endr
.endm

/*
 * Sets the zero flag if the registers' upper 256 bits need no saving. xgetbv takes some 15 ns, but
 * on Intel's cores a look at the registers themselves would lower the clock.
 */
.macro test_upper_zmm numbers:vararg
    cmpl $VECTORS_AVX512, trampoline_vectors(%rip)
    je 7f
    vxorps %xmm8, %xmm8, %xmm8
    .irp number, \numbers
    vporq %zmm\number, %zmm8, %zmm8
    .endr
    vextractf64x4 $1, %zmm8, %ymm8
    vptest %ymm8, %ymm8
    jmp 8f
7:  movl trampoline_state_query(%rip), %ecx
    xgetbv
    testb $UPPER_ZMM_STATE, %al
8:
.endm

/*
 * Restores vectors no wider than they are in use: loading a wide register slows down the program's
 * SSE code. Our arithmetic must not show among its floating-point exceptions either.
 */
.macro call_keeping_vectors call_macro, numbers:vararg
    stmxcsr SAVED_MXCSR(%rbp)
    cmpl $VECTORS_AVX, trampoline_vectors(%rip)
    jb 1f
    je 2f
    test_upper_zmm \numbers
    jz 2f
    call_keeping vmovaps, zmm, \call_macro, \numbers
    jmp 4f
1:  call_keeping movaps, xmm, \call_macro, \numbers
    jmp 4f
3:  call_keeping vmovaps, ymm, \call_macro, \numbers
    jmp 4f
2:  vxorps %xmm8, %xmm8, %xmm8
    .irp number, \numbers
    vorps %ymm\number, %ymm8, %ymm8
    .endr
    vextractf128 $1, %ymm8, %xmm8
    vptest %xmm8, %xmm8
    jnz 3b
    call_keeping vmovaps, xmm, \call_macro, \numbers
4:  stmxcsr CURRENT_MXCSR(%rbp)
    movl SAVED_MXCSR(%rbp), %eax
    cmpl CURRENT_MXCSR(%rbp), %eax
    je 5f
    ldmxcsr SAVED_MXCSR(%rbp)
5:
.endm

.macro call_hook_entered
    movq %rdi, %rdx
    movq %rbp, %rsi
    movl %r11d, %edi
    call hook_entered
    movq %rax, %r11
    movq %rdx, SAVED_DETOUR(%rbp)
.endm

.macro call_hook_returned
    movq %rbp, %rdi
    call hook_returned
.endm

    .text

/* r11: the hook's number. rax counts a variadic call's vectors, and r10 is the static chain. */
begin_symbol trampoline_enter_hook
    make_frame 8
    movq %rax, SAVED_RAX(%rbp)
    movq %rdx, SAVED_RDX(%rbp)
    movq %rdi, SAVED_RDI(%rbp)
    movq %rsi, SAVED_RSI(%rbp)
    movq %rcx, SAVED_RCX(%rbp)
    movq %r8, SAVED_R8(%rbp)
    movq %r9, SAVED_R9(%rbp)
    movq %r10, SAVED_R10(%rbp)
    call_keeping_vectors call_hook_entered, 0, 1, 2, 3, 4, 5, 6, 7
    movq SAVED_RAX(%rbp), %rax
    movq SAVED_RDX(%rbp), %rdx
    movq SAVED_RDI(%rbp), %rdi
    movq SAVED_RSI(%rbp), %rsi
    movq SAVED_RCX(%rbp), %rcx
    movq SAVED_R8(%rbp), %r8
    movq SAVED_R9(%rbp), %r9
    movq SAVED_R10(%rbp), %r10
    cmpq $0, SAVED_DETOUR(%rbp)
    drop_frame
    jne 6f
    jmp *%r11
    /* The return address goes. The detour's is still in the red zone, safe from signals. */
6:  addq $8, %rsp
    .cfi_def_cfa_offset 0
    jmp *(SAVED_DETOUR - 16)(%rsp)
end_symbol trampoline_enter_hook

begin_symbol trampoline_leave_hook
    make_frame 2
    movq %rax, SAVED_RAX(%rbp)
    movq %rdx, SAVED_RDX(%rbp)
    call_keeping_vectors call_hook_returned, 0, 1
    movq SAVED_RAX(%rbp), %rax
    movq SAVED_RDX(%rbp), %rdx
    drop_frame
    ret
end_symbol trampoline_leave_hook

/* Spelt out, since the assembler would make the near ones shorter. */
.macro long_jump target
    .byte JUMP_OPCODE
    .long \target - . - 4
.endm

begin_symbol trampoline_entries
    .set .Lnumber, 0
    .rept HOOK_COUNT
    movl $.Lnumber, %r11d
    long_jump trampoline_enter_hook
    .set .Lnumber, .Lnumber + 1
    .endr
    .org trampoline_entries + HOOK_COUNT * HOOK_ENTRY_BYTES
end_symbol trampoline_entries

#define DW_OP_lit(value) (DW_OP_lit0 + (value))
#define DW_OP_breg(number) (DW_OP_breg0 + (number))
#define DWARF_RSP 7
#define DWARF_RIP 16
#define PUSH_DISPLACEMENT_OFFSET (DETOUR_PUSHED_OFFSET - 4)
#define DETOUR_DATA_BYTES 16
#define FRAME_SHIFT_OFFSET 8

/* rsp + ((rip % DETOUR_BYTES >= DETOUR_PUSHED_OFFSET) << 3) */
#define CALLERS_STACK_POINTER_BYTES 11
#define CALLERS_STACK_POINTER \
    DW_OP_breg(DWARF_RSP), 0, DW_OP_breg(DWARF_RIP), 0, DW_OP_lit(DETOUR_BYTES - 1), DW_OP_and, \
    DW_OP_lit(DETOUR_PUSHED_OFFSET), DW_OP_ge, DW_OP_lit(3), DW_OP_shl, DW_OP_plus

/* The address of its struct detour, as its own push instruction gives it. */
#define DETOUR_DATA_ADDRESS_BYTES 13
#define DETOUR_DATA_ADDRESS \
    DW_OP_breg(DWARF_RIP), 0, DW_OP_const1s, 256 - DETOUR_BYTES, DW_OP_and, DW_OP_dup, \
    DW_OP_plus_uconst, PUSH_DISPLACEMENT_OFFSET, DW_OP_deref_size, 4, DW_OP_plus, \
    DW_OP_plus_uconst, DETOUR_PUSHED_OFFSET

/* The unwind data lets exceptions, cancellation, backtrace() and debuggers through. */
begin_symbol trampoline_detours
    .cfi_escape DW_CFA_def_cfa_expression, \
        CALLERS_STACK_POINTER_BYTES + DETOUR_DATA_ADDRESS_BYTES + 4, CALLERS_STACK_POINTER, \
        DETOUR_DATA_ADDRESS, DW_OP_plus_uconst, FRAME_SHIFT_OFFSET, DW_OP_deref, DW_OP_plus
    .cfi_escape DW_CFA_val_expression, DWARF_RSP, CALLERS_STACK_POINTER_BYTES, CALLERS_STACK_POINTER
    .cfi_escape DW_CFA_expression, DWARF_RIP, DETOUR_DATA_ADDRESS_BYTES, DETOUR_DATA_ADDRESS
    .set .Lnumber, 0
    .rept DETOUR_COUNT
    call *%r11
    pushq detours + DETOUR_DATA_BYTES * .Lnumber(%rip)
    long_jump trampoline_leave_hook
    int3
    int3
    .set .Lnumber, .Lnumber + 1
    .endr
    .org trampoline_detours + DETOUR_COUNT * DETOUR_BYTES
end_symbol trampoline_detours

    .hidden detours
#endif
    .section .note.GNU-stack, "", @progbits
