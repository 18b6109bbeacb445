#include "preload/runtimes/wrap/trampolines.h"

#if defined(__aarch64__)

/* Every processor of this kind has the same argument registers. */
void trampolines_start(void)
{
}

/* The detours' unwind data takes the signature off a return address with a fixed mask. */
const char *trampolines_refusal(void)
{
    uintptr_t highest_bit = (uintptr_t)1 << (DETOUR_ADDRESS_BITS - 1);

    return machine_code_address(highest_bit) == highest_bit
               ? NULL
               : "this kernel signs addresses, and gives them fewer than 48 bits";
}

#endif
