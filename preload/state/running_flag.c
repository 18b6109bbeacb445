#include "preload/state/running_flag.h"

#include <sys/mman.h>

#ifdef __x86_64__
#define LARGEST_PAGE_BYTES 4096
#else
#define LARGEST_PAGE_BYTES 65536
#endif

/* The kernel clears whole pages, so the flag has one to itself. */
static _Alignas(LARGEST_PAGE_BYTES) atomic_bool page[LARGEST_PAGE_BYTES];

extern atomic_bool session_running __attribute__((alias("page")));

void running_flag_clear_in_children(void)
{
    madvise(page, sizeof page, MADV_WIPEONFORK);
}
