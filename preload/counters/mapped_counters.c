#include "preload/counters/mapped_counters.h"

#include <sys/mman.h>

#if defined(__x86_64__)
#define HAS_USER_COUNTERS true
static uint64_t read_register(uint32_t number)
{
    return __builtin_ia32_rdpmc((int)number);
}
#else
/* On aarch64 the kernel allows it only after an administrator has set kernel.perf_user_access. */
#define HAS_USER_COUNTERS false
static uint64_t read_register(uint32_t number)
{
    (void)number;
    return 0;
}
#endif

/* Its records are bare headers. The mapping keeps it alive, so it holds no descriptor. */
static counter_page *open_fault_ring(void)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = 1,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    int descriptor = perf_open(&attributes, PERF_THIS_THREAD, -1);

    if (descriptor < 0) {
        return NULL;
    }
    counter_page *ring = perf_map(descriptor, 1, false);
    system_close(descriptor);
    return ring;
}

static bool is_user_faults(const struct perf_event_attr *counter)
{
    return counter->type == PERF_TYPE_SOFTWARE && counter->config == PERF_COUNT_SW_PAGE_FAULTS &&
           counter->exclude_kernel && !counter->exclude_user;
}

static bool map_next(struct mapped_counters *mapped, int descriptor)
{
    counter_page *page = descriptor_is_ours(descriptor) ? perf_map(descriptor, 0, false) : NULL;
    uint64_t count;

    mapped->pages[mapped->count] = page;
    return page && counter_page_read(page, read_register, &count);
}

bool mapped_counters_open(struct mapped_counters *mapped, const struct perf_group *group,
                          const struct perf_event_attr *const *counters, bool counts_faults)
{
    bool works = true;

    for (; works && mapped->count < group->count; mapped->count++) {
        const struct perf_event_attr *counter = counters[mapped->count];
        if (counter->type == PERF_TYPE_SOFTWARE) {
            works = counts_faults && is_user_faults(counter);
        } else {
            works = HAS_USER_COUNTERS && map_next(mapped, group->descriptors[mapped->count]);
        }
    }
    if (works && counts_faults) {
        mapped->fault_ring = open_fault_ring();
        works = mapped->fault_ring != NULL;
    }
    if (!works) {
        mapped_counters_close(mapped);
    }
    return works;
}

void mapped_counters_close(struct mapped_counters *mapped)
{
    perf_unmap(mapped->fault_ring, 1);
    for (int i = 0; i < mapped->count; i++) {
        perf_unmap(mapped->pages[i], 0);
    }
    *mapped = (struct mapped_counters){0};
}

static void blank(counter_page *page, size_t page_count)
{
    if (page) {
        syscall(SYS_mmap, page, page_count * (size_t)getpagesize(), PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    }
}

void mapped_counters_blank(const struct mapped_counters *mapped)
{
    blank(mapped->fault_ring, 2);
    for (int i = 0; i < mapped->count; i++) {
        blank(mapped->pages[i], 1);
    }
}

bool mapped_counters_read(const struct mapped_counters *mapped, uint64_t *counts)
{
    for (int i = 0; i < mapped->count; i++) {
        counts[i] = 0;
        if (mapped->pages[i] && !counter_page_read(mapped->pages[i], read_register, &counts[i])) {
            return false;
        }
    }
    return true;
}
