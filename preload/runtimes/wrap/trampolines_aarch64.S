/*
 * caller -> entry -> enter_hook -> detour -> function -> detour -> leave_hook -> caller
 *
 * The function finds its arguments and the stack as its caller left them, and a detour's address in
 * the link register. From the first instruction to the last, an unwinder finds in that register
 * either the real return address or one in the detour that stands for it.
 */
#if defined(__aarch64__)
#include "preload/support/symbols.inc"
#include "preload/unwind/detours.h"
#include "preload/unwind/dwarf_codes.h"
#include "preload/runtimes/wrap/trampolines.h"

/* Below the frame pointer. The first begins a struct machine_frame. */
#define SAVED_STACK_POINTER -8
#define SAVED_FPSR -16
#define SAVED_X0 -32
#define SAVED_X2 -48
#define SAVED_X4 -64
#define SAVED_X6 -80
#define SAVED_X8 -96
#define SAVED_X18 -112
#define SAVED_Q0 -144
#define SAVED_Q2 -176
#define SAVED_Q4 -208
#define SAVED_Q6 -240
#define SAVED_BYTES 240

/* A detour begins with the distance to its struct detour. Its instructions follow. */
#define DETOUR_CALL_OFFSET 4
#define DETOUR_RETURN_OFFSET 8
#define DETOUR_DATA_BYTES 16
#define FRAME_SHIFT_OFFSET 8

/* x8 points to a large result. x16 tells the loader which slot is to be bound. */
.macro move_registers pair, single
    \pair x0, x1, [x29, #SAVED_X0]
    \pair x2, x3, [x29, #SAVED_X2]
    \pair x4, x5, [x29, #SAVED_X4]
    \pair x6, x7, [x29, #SAVED_X6]
    \pair x8, x16, [x29, #SAVED_X8]
    \single x18, [x29, #SAVED_X18]
    \pair q0, q1, [x29, #SAVED_Q0]
    \pair q2, q3, [x29, #SAVED_Q2]
    \pair q4, q5, [x29, #SAVED_Q4]
    \pair q6, q7, [x29, #SAVED_Q6]
.endm

/* Our arithmetic must not show among the program's floating-point exceptions. */
.macro make_frame
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    sub sp, sp, #SAVED_BYTES
    move_registers stp, stur
    mrs x9, fpsr
    add x10, x29, #16
    stp x9, x10, [x29, #SAVED_FPSR]
.endm

/* Writing the status register is slow, so it is compared first. */
.macro drop_frame
    ldur x9, [x29, #SAVED_FPSR]
    mrs x10, fpsr
    cmp x9, x10
    b.eq 1f
    msr fpsr, x9
1:  move_registers ldp, ldur
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

    .text

/* x17: the hook's number */
begin_symbol trampoline_enter_hook
    make_frame
    mov x2, x0
    add x1, x29, #SAVED_STACK_POINTER
    mov w0, w17
    bl hook_entered
    mov x17, x0
    mov x11, x1
    drop_frame
    cbnz x11, 2f
    br x17
2:  add x30, x11, #DETOUR_CALL_OFFSET
    br x30
end_symbol trampoline_enter_hook

/* x30: where the function returned to */
begin_symbol trampoline_leave_hook
    sub x16, x30, #DETOUR_RETURN_OFFSET
    ldrsw x17, [x16]
    ldr x30, [x16, x17]
    make_frame
    add x0, x29, #SAVED_STACK_POINTER
    bl hook_returned
    drop_frame
    ret
end_symbol trampoline_leave_hook

begin_symbol trampoline_entries
    .set .Lnumber, 0
    .rept HOOK_COUNT
    movz w17, #.Lnumber
    b trampoline_enter_hook
    .set .Lnumber, .Lnumber + 1
    .endr
    .org trampoline_entries + HOOK_COUNT * HOOK_ENTRY_BYTES
end_symbol trampoline_entries

#define DWARF_X30 30
#define DWARF_SP 31
#define SIGNATURE_BITS (64 - DETOUR_ADDRESS_BITS)

/* The address of its struct detour, from x30, which the function may have signed. */
#define DETOUR_DATA_ADDRESS_BYTES 13
#define DETOUR_DATA_ADDRESS \
    DW_OP_breg0 + DWARF_X30, 0, DW_OP_lit0 + SIGNATURE_BITS, DW_OP_shl, \
    DW_OP_lit0 + SIGNATURE_BITS, DW_OP_shr, DW_OP_const1s, 256 - DETOUR_BYTES, DW_OP_and, \
    DW_OP_dup, DW_OP_deref_size, 4, DW_OP_plus

/* The unwind data lets exceptions, cancellation, backtrace() and debuggers through. */
begin_symbol trampoline_detours
    .cfi_escape DW_CFA_def_cfa_expression, DETOUR_DATA_ADDRESS_BYTES + 6, DETOUR_DATA_ADDRESS, \
        DW_OP_plus_uconst, FRAME_SHIFT_OFFSET, DW_OP_deref, DW_OP_breg0 + DWARF_SP, 0, DW_OP_plus
    .cfi_escape DW_CFA_val_expression, DWARF_SP, 2, DW_OP_breg0 + DWARF_SP, 0
    .cfi_escape DW_CFA_expression, DWARF_X30, DETOUR_DATA_ADDRESS_BYTES, DETOUR_DATA_ADDRESS
    .set .Lnumber, 0
    .rept DETOUR_COUNT
    .word detours + DETOUR_DATA_BYTES * .Lnumber - .
    blr x17
    /* A function that returns with retaa leaves its signature in the register. */
    adr x30, .
    b trampoline_leave_hook
    .set .Lnumber, .Lnumber + 1
    .endr
    .org trampoline_detours + DETOUR_COUNT * DETOUR_BYTES
end_symbol trampoline_detours

    .hidden detours
#endif
    .section .note.GNU-stack, "", @progbits
