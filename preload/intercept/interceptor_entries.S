/* Each entry jumps to the wrapper of one struct intercepted, with the address of that structure. */
#include "preload/intercept/interceptor.h"
#include "preload/support/symbols.inc"

    .text

#if defined(__x86_64__)

/* r11: the entry's number */
begin_symbol interceptor_enter
    imull $INTERCEPTED_BYTES, %r11d, %r11d
    leaq interceptor_callees(%rip), %r10
    addq %r10, %r11
    movq %r11, %xmm0
    jmp *(%r11)
end_symbol interceptor_enter

/* The jump is spelt out, since the assembler would make the near ones shorter. */
.macro entry
    movl $.Lnumber, %r11d
    .byte 0xe9
    .long interceptor_enter - . - 4
.endm

#else

/* x17: the entry's number */
begin_symbol interceptor_enter
    adrp x16, interceptor_callees
    add x16, x16, :lo12:interceptor_callees
    mov x9, #INTERCEPTED_BYTES
    madd x17, x17, x9, x16
    fmov d0, x17
    ldr x16, [x17]
    br x16
end_symbol interceptor_enter

.macro entry
    movz w17, #.Lnumber
    b interceptor_enter
.endm

#endif

begin_symbol interceptor_entries
    .set .Lnumber, 0
    .rept INTERCEPTOR_ENTRY_COUNT
    entry
    .set .Lnumber, .Lnumber + 1
    .endr
    .org interceptor_entries + INTERCEPTOR_ENTRY_COUNT * INTERCEPTOR_ENTRY_BYTES
end_symbol interceptor_entries

    .hidden interceptor_callees
    .section .note.GNU-stack, "", @progbits
