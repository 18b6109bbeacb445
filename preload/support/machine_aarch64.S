/* The functions of machine.h that C cannot express. */
#if defined(__aarch64__)
#include "preload/support/symbols.inc"

#include <sys/syscall.h>

#define SIG_SETMASK 2
#define SIGNAL_CONTEXT_OFFSET 128
#define JUMP_BUFFER_BYTES 320
#define JUMP_BUFFER_STACK_POINTER (13 * 8)

.macro begin_function name
    .text
    begin_symbol \name
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro end_function name
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    end_symbol \name
.endm

/* x0: function, x1: registers, x2: stack words, x3: their number */
begin_function machine_call
    mov x16, x0
    mov x17, x1
    sub x9, sp, x3, lsl #3
    and sp, x9, #-16
    cbz x3, 2f
1:  sub x3, x3, #1
    ldr x9, [x2, x3, lsl #3]
    str x9, [sp, x3, lsl #3]
    cbnz x3, 1b
2:  ldp x0, x1, [x17]
    ldp x2, x3, [x17, #16]
    ldp x4, x5, [x17, #32]
    ldp x6, x7, [x17, #48]
    blr x16
end_function machine_call

/* x0: function, x1: argument, x2: top of the stack */
begin_function machine_call_on_stack
    mov x16, x0
    mov x0, x1
    and sp, x2, #-16
    blr x16
end_function machine_call_on_stack

/*
 * x0, x1, x2: the handler's arguments, x3: handler, x4: mask, x5: restorer. The signal's return
 * puts back every register, so all are free.
 */
    begin_symbol machine_enter_handler
    mov x19, x0
    mov x20, x1
    mov x21, x2
    mov x16, x3
    mov x29, #0
    mov x30, x5
    sub sp, x2, #SIGNAL_CONTEXT_OFFSET
    str x4, [sp, #-16]!
    .cfi_def_cfa_offset 16
    mov x8, #SYS_rt_sigprocmask
    mov x0, #SIG_SETMASK
    mov x1, sp
    mov x2, #0
    mov x3, #8
    svc #0
    add sp, sp, #16
    .cfi_def_cfa_offset 0
    mov x0, x19
    mov x1, x20
    mov x2, x21
    br x16
    end_symbol machine_enter_handler

/*
 * x0: a jump buffer. glibc mixes its stack pointer with a secret that it does not export, but
 * which a buffer with a known stack pointer gives away.
 */
begin_function machine_jump_stack_pointer
    sub sp, sp, #(JUMP_BUFFER_BYTES + 16)
    ldr x0, [x0, #JUMP_BUFFER_STACK_POINTER]
    str x0, [x29, #-8]
    mov x0, sp
    bl _setjmp
    mov x0, sp
    ldr x1, [sp, #JUMP_BUFFER_STACK_POINTER]
    eor x1, x1, x0
    ldr x0, [x29, #-8]
    eor x0, x0, x1
end_function machine_jump_stack_pointer

#endif
    .section .note.GNU-stack, "", @progbits
