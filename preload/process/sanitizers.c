/* AddressSanitizer ends a program in which any library is loaded before it, unless told not to. */
#include "preload/support/system.h"

EXPORTED const char *__asan_default_options(void);

/* The order matters only for functions that never reach it, and ours pass every call on. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
