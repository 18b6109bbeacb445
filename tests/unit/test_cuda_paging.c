/* Unified memory's records in the cases that are hard to charge. Each test has its own times. */
#include "tests/support/cupti_replay.h"
#include "tests/support/harness.h"

#include "preload/gpu/launch_times.h"
#include "preload/gpu/running_kernels.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/runtimes/cuda/memory/managed_ranges.h"
#include "preload/support/clock.h"

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name
#define SECOND 1000000000ULL

static json_t *tables;

/* The library's tables are in mapped memory, where the leak checker does not look for pointers. */
const char *__lsan_default_suppressions(void) /* NOLINT: the checker chose the name. */
{
    return "leak:marks_of";
}

static uint64_t no_clock(void)
{
    return 0;
}

static int start(void **state)
{
    (void)state;
    if (!start_reading_records()) {
        return 1;
    }
    paging_start(no_clock);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    json_decref(tables);
    return 0;
}

static json_t *replayed(const char *name)
{
    json_decref(tables);
    tables = finish_replay();
    return json_object_get(tables, name);
}

static counter_record counter(CUpti_ActivityUnifiedMemoryCounterKind kind, uint64_t address,
                              uint64_t start_ns)
{
    return (counter_record){.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                            .counterKind = kind,
                            .address = address,
                            .value = 1,
                            .start = start_ns,
                            .end = start_ns + 10};
}

static void run_kernel(const char *name, uint32_t device, uint64_t start_ns, uint64_t end_ns)
{
    kernel_record record = kernel(0, start_ns, end_ns);

    record.name = name;
    record.deviceId = device;
    DELIVER(record);
}

TEST(a_range_is_found_by_address_and_time)
{
    uint32_t old = managed_ranges_begin(8, 0x10000, 0x8000, 1 * SECOND);

    managed_ranges_end(old, 2 * SECOND);
    uint32_t large = managed_ranges_begin(16, 0x10000, 1 << 30, 3 * SECOND);
    uint32_t small = managed_ranges_begin(24, 0x50000200, 16, 3 * SECOND);

    assert_int_equal(managed_ranges_find(0x17000, SECOND + 5), old);
    assert_int_equal(managed_ranges_find(0x17000, 4 * SECOND), large);
    assert_int_equal(managed_ranges_find(0x18000, SECOND + 5), 0);
    assert_int_equal(managed_ranges_find(0x17000, 2 * SECOND + SECOND / 2), 0);
    assert_int_equal(managed_ranges_find(0x10000 + (1 << 30), 4 * SECOND), 0);
    /* A record has the page's address. */
    assert_int_equal(managed_ranges_find(0x50000000, 4 * SECOND), small);
}

TEST(every_past_holder_of_an_address_is_found)
{
    enum {
        PLACES = 64,
        TURNS = 20000,
        SPACING = 1 << 22
    };
    static struct {
        uint32_t range;
        uint64_t address, bytes, start_ns;
    } made[TURNS];
    int holder[PLACES] = {0};
    unsigned seed = 7;

    for (int turn = 1; turn < TURNS; turn++) {
        int place = rand_r(&seed) % PLACES;
        uint64_t time_ns = (uint64_t)(turn + 10) * SECOND;
        if (holder[place]) {
            managed_ranges_end(made[holder[place]].range, time_ns - SECOND / 2);
        }
        holder[place] = turn;
        made[turn].address =
            (1ULL << 40) + (uint64_t)place * SPACING + 4096ULL * (rand_r(&seed) % 256);
        made[turn].bytes = 1 + (uint64_t)(rand_r(&seed) % (2 << rand_r(&seed) % 21));
        made[turn].start_ns = time_ns;
        made[turn].range = managed_ranges_begin(8, made[turn].address, made[turn].bytes, time_ns);
    }
    for (int turn = 1; turn < TURNS; turn++) {
        uint64_t end = made[turn].address + made[turn].bytes;
        assert_int_equal(managed_ranges_find(end - 1, made[turn].start_ns + 1), made[turn].range);
        assert_int_equal(managed_ranges_find(end, made[turn].start_ns + 1), 0);
    }
}

TEST(a_fault_goes_to_the_kernel_on_its_own_gpu)
{
    counter_record fault = counter(COUNTER(GPU_PAGE_FAULT), 0, 100 * SECOND + 500);

    fault.srcId = 1;
    run_kernel("on_second_gpu", 1, 100 * SECOND, 101 * SECOND);
    run_kernel("on_first_gpu", 0, 100 * SECOND + 1, 101 * SECOND);
    DELIVER(fault);
    row(replayed("kernels"), "kernel=on_second_gpu|gpu_faults=1");
    row(replayed("kernels"), "kernel=on_first_gpu|gpu_faults=0");
}

TEST(a_launch_that_comes_late_may_be_the_first)
{
    counter_record faults[] = {
        counter(COUNTER(GPU_PAGE_FAULT), 0, 202 * SECOND),
        counter(COUNTER(GPU_PAGE_FAULT), 0, 202 * SECOND + 20),
        counter(COUNTER(GPU_PAGE_FAULT), 0, 200 * SECOND),
    };

    run_kernel("twice", 0, 202 * SECOND, 202 * SECOND + 100);
    DELIVER(faults);
    replayed("kernels");
    run_kernel("twice", 0, 200 * SECOND, 200 * SECOND + 900);
    row(replayed("kernels"),
        "kernel=twice|first_ns=900|later_mean_ns=100|gpu_faults=3|first_gpu_faults=1");
}

TEST(causes_are_told_apart_and_an_untimed_migration_has_no_rate)
{
    counter_record moves[5];

    for (uint32_t i = 0; i < 5; i++) {
        moves[i] = counter(COUNTER(BYTES_TRANSFER_HTOD), 0, 300 * SECOND);
        moves[i].flags = i + 1;
        moves[i].value = 4096U << i;
    }
    moves[4].start = 0;
    moves[4].end = 0;
    DELIVER(moves);

    json_t *transfers = replayed("transfers");
    row(transfers, "cause=prefetch|bytes=4096|bytes_per_s=409600000000");
    row(transfers,
        "cause=fault|count=2|bytes=24576|speculative_bytes=16384|min_bytes=8192|max_bytes=16384");
    row(transfers, "cause=eviction|bytes=32768");
    row(transfers, "cause=other|count=1|bytes=65536|gpu_ns=|bytes_per_s=");
    row(json_object_get(tables, "notes"),
        "text=1 GPU records came without times, so GPU times are too low");
}

TEST(a_long_kernels_faults_wait_for_it_in_bounded_memory)
{
    uint64_t count = 4ULL * RUNNING_KERNELS_MAX_WAITING;
    uint64_t start_ns = 400 * SECOND;

    allocations_add_variable("big", 1ULL << 45, 1 << 20);
    uint64_t used_before = recording->used_bytes;
    for (uint64_t i = 0; i < count; i++) {
        counter_record fault = counter(COUNTER(GPU_PAGE_FAULT), 1ULL << 45, start_ns + 100 * i);
        DELIVER(fault);
    }
    run_kernel("long", 0, start_ns, start_ns + 100 * count);
    assert_in_range(recording->used_bytes - used_before, 1, 1024);
    row(replayed("paging"),
        text("kernel=long|allocation=big|gpu_faults=%lu", (unsigned long)count));
}

TEST(events_that_precede_their_variable_are_charged_when_it_comes)
{
    counter_record fault = counter(COUNTER(GPU_PAGE_FAULT), 1ULL << 46, 500 * SECOND);

    DELIVER(fault);
    allocations_add_variable("late", 1ULL << 46, 4096);
    for (uint64_t i = 0; i <= LAUNCH_TIMES_CAPACITY; i++) {
        run_kernel("short", 0, 500 * SECOND + 100 * i, 500 * SECOND + 100 * i + 50);
    }
    row(replayed("paging"), "kernel=short|allocation=late|gpu_faults=1");
}

TEST(released_memory_lasts_while_it_is_mapped)
{
    enum {
        HANDLE = 77,
        BYTES = 1000
    };

    for (uint64_t i = 0; i < 3; i++) {
        allocations_add(
            &(struct new_allocation){.kind = MEMORY_DEVICE, .address = HANDLE, .bytes = BYTES});
        allocations_map(HANDLE, 0x9000 + i * BYTES, BYTES);
        allocations_free(HANDLE, clock_ticks());
    }
    allocations_unmap(0x9000, 2ULL * BYTES);
    row(replayed("allocations"), "kind=device|count=3|peak_bytes=3000");
    assert_int_equal(count_rows(replayed("lifetimes"), "kind=device|end_ns="), 1);
}

TEST(records_that_nobody_asked_for_are_counted)
{
    CUpti_ActivitySynchronization2 waits[2] = {{.kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION},
                                               {.kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION}};

    DELIVER(waits);
    row(replayed("notes"),
        "text=2 GPU records are of kinds that profshim does not know, and are left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_range_is_found_by_address_and_time),
        E2E_TEST(every_past_holder_of_an_address_is_found),
        E2E_TEST(a_fault_goes_to_the_kernel_on_its_own_gpu),
        E2E_TEST(a_launch_that_comes_late_may_be_the_first),
        E2E_TEST(causes_are_told_apart_and_an_untimed_migration_has_no_rate),
        E2E_TEST(a_long_kernels_faults_wait_for_it_in_bounded_memory),
        E2E_TEST(events_that_precede_their_variable_are_charged_when_it_comes),
        E2E_TEST(released_memory_lasts_while_it_is_mapped),
        E2E_TEST(records_that_nobody_asked_for_are_counted),
    };

    return cmocka_run_group_tests(tests, start, stop);
}
