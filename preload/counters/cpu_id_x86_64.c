#include "preload/counters/cpu_id.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdio.h>

enum {
    VENDOR_LEAF = 0,
    SIGNATURE_LEAF = 1,
    FIRST_FAMILY_WITH_LONG_MODELS = 6,
    EXTENDED_FAMILY = 15,
};

static unsigned bits(unsigned word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

void cpu_id_ask_processor(char *id, size_t capacity)
{
    unsigned vendor[3] = {0};
    unsigned signature = 0;
    unsigned unused[3];

    __cpuid(VENDOR_LEAF, unused[0], vendor[0], vendor[2], vendor[1]);
    __cpuid(SIGNATURE_LEAF, signature, unused[0], unused[1], unused[2]);

    unsigned family = bits(signature, 8, 4);
    unsigned model = bits(signature, 4, 4);
    if (family >= FIRST_FAMILY_WITH_LONG_MODELS) {
        model |= bits(signature, 16, 4) << 4;
    }
    if (family == EXTENDED_FAMILY) {
        family += bits(signature, 20, 8);
    }
    snprintf(id, capacity, "%.*s-%u-%X-%X", (int)sizeof vendor, (const char *)vendor, family, model,
             bits(signature, 0, 4));
}

const char *cpu_vector_bits(void)
{
    /* Our constructors may not have run yet. */
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f")) {
        return "512";
    }
    return __builtin_cpu_supports("avx") ? "256" : "128";
}

#endif
