#include "preload/runtimes/wrap/trampolines.h"

#if defined(__x86_64__)

#include <cpuid.h>

enum {
    CPUID_STATE_LEAF = 0xd,
    CPUID_TELLS_STATE_IN_USE = 1 << 2,
};

/* The widest registers that can hold an argument here. */
uint32_t trampoline_vectors;
/* What to ask xgetbv: 1 for the registers in use, or 0, where it only knows those that exist. */
uint32_t trampoline_state_query;

void trampolines_start(void)
{
    unsigned features = 0;
    unsigned unused = 0;

    /* Our constructors may not have run yet. */
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f")) {
        __get_cpuid_count(CPUID_STATE_LEAF, 1, &features, &unused, &unused, &unused);
        trampoline_state_query = (features & CPUID_TELLS_STATE_IN_USE) != 0;
        trampoline_vectors = __builtin_cpu_is("amd") ? VECTORS_AVX512_UNTHROTTLED : VECTORS_AVX512;
    } else {
        trampoline_vectors = __builtin_cpu_supports("avx") ? VECTORS_AVX : VECTORS_SSE;
    }
}

const char *trampolines_refusal(void)
{
    return NULL;
}

#endif
