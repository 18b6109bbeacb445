#include "preload/counters/cpu_id.h"

#include "preload/support/libc.h"

#include <stdio.h>
#include <string.h>

const char *cpu_id(void)
{
    static char id[64];

    if (id[0] != '\0') {
        return id;
    }
    const char *forced = libc()->getenv("LIBPFM_FORCE_PMU");
    if (forced && forced[0] != '\0') {
        snprintf(id, sizeof id, "%.*s", (int)strcspn(forced, ","), forced);
    } else {
        cpu_id_ask_processor(id, sizeof id);
    }
    return id;
}
