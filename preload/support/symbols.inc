/* Assembler macros for a hidden function with unwind data, on any processor. */

.macro begin_symbol name
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 16
\name:
    .cfi_startproc
.endm

.macro end_symbol name
    .cfi_endproc
    .size \name, . - \name
.endm
