/* Reading a hardware counter in user mode, against a page kept as perf_event_open(2) describes. */
#include "tests/support/testing.h"

#include "preload/counters/mapped_counters.h"

#define WIDTH 48
#define REGISTER_MASK (((uint64_t)1 << WIDTH) - 1)
#define FIXED_COUNTER (1U << 30)

static struct perf_event_mmap_page page;
static uint64_t contents;
static int switches_to_come;

/* The kernel starts a register below zero, and publishes the count less that start. */
static void schedule(uint32_t number, uint64_t count, int64_t start)
{
    page.lock += 2;
    page.cap_user_rdpmc = true;
    page.pmc_width = WIDTH;
    page.index = number + 1;
    page.offset = (int64_t)count - start;
    contents = (uint64_t)start & REGISTER_MASK;
}

static uint64_t read_register(uint32_t number)
{
    assert_int_equal(number, page.index - 1);
    if (switches_to_come-- > 0) {
        schedule(page.index, 9000, -77);
        /* Another thread's counter was in this register meanwhile. */
        return 123456789;
    }
    return contents;
}

static uint64_t count_now(void)
{
    uint64_t count = 0;

    assert_true(counter_page_read(&page, read_register, &count));
    return count;
}

TEST(the_count_is_the_offset_and_the_signed_register)
{
    schedule(2, 5000, -(int64_t)(REGISTER_MASK / 2));
    assert_int_equal(count_now(), 5000);
    contents += 250;
    assert_int_equal(count_now(), 5250);
}

TEST(it_goes_on_when_the_register_wraps_around)
{
    schedule(FIXED_COUNTER + 1, (uint64_t)1 << 50, -10);
    contents = (contents + 25) & REGISTER_MASK;
    assert_int_equal(count_now(), ((uint64_t)1 << 50) + 25);
}

TEST(bits_above_the_width_are_ignored_and_all_64_may_count)
{
    schedule(0, 100, -10);
    contents |= (uint64_t)5 << WIDTH;
    assert_int_equal(count_now(), 100);
    page.pmc_width = 64;
    contents = (uint64_t)-3;
    assert_int_equal(count_now(), 107);
}

TEST(a_context_switch_in_the_middle_has_it_read_again)
{
    schedule(0, 100, -10);
    switches_to_come = 2;
    assert_int_equal(count_now(), 9000);
}

static uint64_t forbid_reading(uint32_t number)
{
    fail_msg("register %u was read, which would be a fatal signal", number);
    return 0;
}

TEST(no_register_is_read_without_permission_or_off_the_pmu)
{
    uint64_t count;

    schedule(0, 100, -10);
    page.index = 0;
    assert_false(counter_page_read(&page, forbid_reading, &count));
    schedule(0, 100, -10);
    page.cap_user_rdpmc = false;
    assert_false(counter_page_read(&page, forbid_reading, &count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_count_is_the_offset_and_the_signed_register),
        cmocka_unit_test(it_goes_on_when_the_register_wraps_around),
        cmocka_unit_test(bits_above_the_width_are_ignored_and_all_64_may_count),
        cmocka_unit_test(a_context_switch_in_the_middle_has_it_read_again),
        cmocka_unit_test(no_register_is_read_without_permission_or_off_the_pmu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
