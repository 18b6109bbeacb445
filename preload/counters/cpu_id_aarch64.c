#include "preload/counters/cpu_id.h"

#if defined(__aarch64__)

#include "preload/support/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

/* The first CPU's comes first, as in perf: the register is that of whichever core runs us. */
void cpu_id_ask_processor(char *id, size_t capacity)
{
    uint64_t midr = 0;

    if (system_read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", id,
                         capacity) > 0) {
        id[strcspn(id, "\n")] = '\0';
        return;
    }
    if (getauxval(AT_HWCAP) & HWCAP_CPUID) {
        __asm__ __volatile__("mrs %0, midr_el1" : "=r"(midr));
    }
    snprintf(id, capacity, "0x%016" PRIx64, midr);
}

/* NEON's. The tool cannot decode SVE, and so gives no advice about it. */
const char *cpu_vector_bits(void)
{
    return "128";
}

#endif
