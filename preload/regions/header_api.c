/* What profshim.h calls. */
#include "preload/recorder/regions.h"
#include "preload/session/session.h"

EXPORTED void profshim_region_begin(const char *name);
EXPORTED void profshim_region_end(void);

void profshim_region_begin(const char *name)
{
    struct thread_state *thread = session_thread();

    if (thread) {
        region_begin(thread, name ? name : "(null)", REGION_TOKEN_HEADER,
                     __builtin_return_address(0));
    }
}

void profshim_region_end(void)
{
    struct thread_state *thread = session_thread();

    if (thread) {
        region_end(thread, REGION_TOKEN_HEADER);
    }
}
