/* A function that is marked as keeping more vector registers than usual. */
    .text
    .globl lib_vector_call
    .type lib_vector_call, @function
    .variant_pcs lib_vector_call
lib_vector_call:
    ret
    .size lib_vector_call, . - lib_vector_call

    .section .note.GNU-stack, "", @progbits
