/* The parts of frames.c that must be these very instructions. */

#define SYS_rt_sigreturn 139

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

    .text

/* A leaf, whose return address is in the link register alone. */
function trap
    .cfi_startproc
    nop
    brk #0
    ret
    .cfi_endproc
    .size trap, . - trap

/* x0: a function */
function call_without_unwind_data
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    blr x0
    ldp x29, x30, [sp], #16
    ret
    .size call_without_unwind_data, . - call_without_unwind_data

/* As in the kernel's vDSO, where an instruction comes before it. qemu's own begins a mapping. */
function vdso
    nop
function return_from_signal
    mov x8, #SYS_rt_sigreturn
    svc #0
    .size vdso, . - vdso

    .section .note.GNU-stack, "", @progbits
