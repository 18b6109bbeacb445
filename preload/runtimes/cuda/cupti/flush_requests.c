#include "preload/runtimes/cuda/cupti/flush_requests.h"

#include <stdatomic.h>

static atomic_bool requested;

void flush_request_make(void)
{
    requested = true;
}

bool flush_request_take(void)
{
    return requested && atomic_exchange(&requested, false);
}
