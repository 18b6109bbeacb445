#include "preload/gpu/launch_times.h"
#include "tests/support/harness.h"

enum {
    HALF = LAUNCH_TIMES_CAPACITY / 2,
    SLOT_NS = 10,
};

static void add_in_slot(struct launch_times *times, uint32_t slot)
{
    uint64_t start_ns = (uint64_t)slot * SLOT_NS;

    assert_true(launch_times_add(times, &(struct launch){start_ns, start_ns + SLOT_NS, slot, 0}));
}

/* An odd stride visits every slot once: in order, in two runs, scattered, and backwards. */
TEST(the_half_that_ended_first_is_forgotten_in_whatever_order_it_came)
{
    static const uint32_t strides[] = {1, HALF + 1, 40503, LAUNCH_TIMES_CAPACITY - 1};

    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        struct launch_times times = {0};
        for (uint32_t turn = 0; turn < LAUNCH_TIMES_CAPACITY; turn++) {
            add_in_slot(&times, turn * strides[i] % LAUNCH_TIMES_CAPACITY);
        }
        add_in_slot(&times, LAUNCH_TIMES_CAPACITY);
        for (uint32_t slot = 0; slot <= LAUNCH_TIMES_CAPACITY; slot++) {
            bool is_one_of_several = false;
            const struct launch *found =
                launch_times_find(&times, 0, (uint64_t)slot * SLOT_NS, &is_one_of_several);
            assert_true(slot < HALF ? !found : found && found->work == slot);
        }
        launch_times_free(&times);
    }
}

TEST(launches_that_all_end_together_are_halved_too)
{
    struct launch_times times = {0};

    for (uint32_t turn = 0; turn <= LAUNCH_TIMES_CAPACITY; turn++) {
        add_in_slot(&times, 1);
    }
    assert_int_equal(times.count, HALF + 1);
    launch_times_free(&times);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_half_that_ended_first_is_forgotten_in_whatever_order_it_came),
        cmocka_unit_test(launches_that_all_end_together_are_halved_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
