/* The functions of machine.h that C cannot express. */
#if defined(__x86_64__)
#include "preload/support/symbols.inc"

#include <sys/syscall.h>

#define SIG_SETMASK 2

.macro begin_function name
    .text
    begin_symbol \name
    pushq %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    movq %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro end_function name
    leave
    .cfi_def_cfa %rsp, 8
    ret
    end_symbol \name
.endm

/* rdi: function, rsi: registers, rdx: stack words, rcx: their number */
begin_function machine_call
    movq %rdi, %r11
    movq %rsi, %r10
    /* An odd number of words needs padding to keep the stack aligned to 16 bytes. */
    testb $1, %cl
    jz 2f
    pushq $0
1:  pushq -8(%rdx, %rcx, 8)
    decq %rcx
2:  testq %rcx, %rcx
    jnz 1b
    movq 0(%r10), %rdi
    movq 8(%r10), %rsi
    movq 16(%r10), %rdx
    movq 24(%r10), %rcx
    movq 32(%r10), %r8
    movq 40(%r10), %r9
    /* Tells a variadic function that no vector register holds an argument. */
    xorl %eax, %eax
    call *%r11
end_function machine_call

/* rdi: function, rsi: argument, rdx: top of the stack */
begin_function machine_call_on_stack
    movq %rdi, %r11
    movq %rsi, %rdi
    andq $-16, %rdx
    movq %rdx, %rsp
    call *%r11
end_function machine_call_on_stack

/*
 * rdi, rsi, rdx: the handler's arguments, rcx: handler, r8: mask. The frame has the restorer. The
 * signal's return puts back every register, so all are free.
 */
    begin_symbol machine_enter_handler
    leaq -8(%rdx), %rsp
    movq %rdi, %r12
    movq %rsi, %r13
    movq %rcx, %r14
    movq %r8, -8(%rsp)
    movl $SYS_rt_sigprocmask, %eax
    movl $SIG_SETMASK, %edi
    leaq -8(%rsp), %rsi
    xorl %edx, %edx
    movl $8, %r10d
    syscall
    movq %r12, %rdi
    movq %r13, %rsi
    leaq 8(%rsp), %rdx
    jmp *%r14
    end_symbol machine_enter_handler

#endif
    .section .note.GNU-stack, "", @progbits
