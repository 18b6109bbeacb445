/* How a gap in a GPU's work is shared among what its thread did, and made to add up. */
#include "tests/support/testing.h"

#include "preload/gpu/idle_shares.h"
#include "tools/profile/gpu_idle.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CAPACITY = 16,
    LAUNCH = 1,
    WAIT = 2,
    OTHER = 3,
};

static struct host_history_entry entries[CAPACITY];
static struct host_history history;
static char shares[512];

static int start(void **state)
{
    (void)state;
    history = (struct host_history){.entries = entries, .capacity = CAPACITY};
    return 0;
}

static uint64_t call(uint32_t number, uint64_t start_ticks, uint64_t end_ticks)
{
    host_history_begin_call(&history, number == WAIT, number, start_ticks);
    host_history_end_call(&history, end_ticks);
    return history.call_position;
}

static void add(enum host_activity_kind kind, uint32_t subject, uint64_t ticks, uint64_t last)
{
    host_history_add(&history, (struct host_activity){kind, subject, ticks, {last}});
}

static void describe(void *unused, const struct idle_share *share)
{
    static const char *const places[] = {"in", "before", "blocked", "sampled"};
    size_t length = strlen(shares);

    (void)unused;
    snprintf(shares + length, sizeof shares - length, "%s %u/%u/%u: %d; ", places[share->place],
             share->call, share->subject, share->wait, (int)share->ns);
}

/* Each share as "place call/subject/wait: ns", the latest first. A tick is 2 ns. */
static const char *shares_of(uint64_t start_ticks, uint64_t end_ticks, uint32_t launch,
                             uint64_t position)
{
    struct idle_gap gap = {
        .ns = 2 * (end_ticks - start_ticks),
        .end_ticks = end_ticks,
        .ns_per_tick = 2,
        .history = &history,
        .call = launch,
        .position = position,
    };

    shares[0] = '\0';
    idle_gap_share_out(&gap, describe, NULL);
    return shares;
}

TEST(each_activity_gets_its_part_and_only_samples_in_the_gaps_host_code_count)
{
    add(HOST_SAMPLE, 7, 50, 1000);
    call(WAIT, 60, 110);
    add(HOST_SAMPLE, 8, 120, 1000);
    call(OTHER, 130, 135);
    add(HOST_SAMPLE, 7, 150, 1000);
    add(HOST_BLOCKED, 9, 140, 170);
    uint64_t launch = call(LAUNCH, 180, 190);
    add(HOST_SAMPLE, 7, 195, 1000);

    assert_string_equal(shares_of(100, 200, LAUNCH, launch),
                        "in 1/0/2: 40; before 1/0/2: 20; blocked 0/9/2: 60; before 1/0/2: 10; "
                        "in 3/0/2: 10; sampled 3/8/2: 1000; before 3/0/2: 40; in 2/0/2: 20; ");
}

TEST(a_gap_before_work_that_was_queued_blames_no_later_code)
{
    uint64_t launch = call(LAUNCH, 10, 20);

    add(HOST_SAMPLE, 7, 150, 1000);
    call(LAUNCH, 160, 170);
    assert_string_equal(shares_of(100, 200, LAUNCH, launch), "in 1/0/0: 200; ");
}

TEST(work_that_seems_to_start_before_its_call_is_moved_to_it)
{
    call(OTHER, 190, 205);
    assert_string_equal(shares_of(190, 200, LAUNCH, call(LAUNCH, 210, 220)),
                        "before 1/0/0: 10; in 3/0/0: 10; ");
}

TEST(a_migration_has_no_call_and_is_placed_by_its_time)
{
    host_history_begin_call(&history, false, OTHER, 150);
    add(HOST_SAMPLE, 7, 160, 1000);
    assert_string_equal(shares_of(100, 200, 0, 0), "in 3/0/0: 100; before 3/0/0: 100; ");
}

TEST(a_launch_that_has_left_the_history_gets_all_of_its_gap)
{
    uint64_t launch = call(LAUNCH, 180, 190);

    for (uint64_t i = 0; i < CAPACITY; i++) {
        call(LAUNCH, 300 + i, 300 + i);
    }
    assert_string_equal(shares_of(100, 200, LAUNCH, launch), "before 1/0/0: 200; ");
}

/* For a GPU that idled for 1000 ns, with two calls charged so much each: the items' times. */
static const char *finished(int64_t charged_ns)
{
    struct process process = {0};
    struct profile_gpu *gpu = process_add_gpu(&process, 0);
    size_t length = 0;

    gpu->span_ns = 1500;
    gpu->busy_ns = 500;
    for (int64_t i = 0; i < 2; i++) {
        *LIST_PUSH(process.gpu_idle) = gpu_idle_unplaced(0, charged_ns);
        process.gpu_idle.items[i].call = i;
    }
    gpu_idle_finish(&process);
    for (size_t i = 0; i < process.gpu_idle.count; i++) {
        const struct profile_gpu_idle *idle = &process.gpu_idle.items[i];
        length += (size_t)snprintf(shares + length, sizeof shares - length, "%d: %d; ",
                                   (int)idle->call, (int)idle->ns);
    }
    free(process.gpu_idle.items);
    free(process.gpus.items);
    return shares;
}

TEST(charges_are_made_to_add_up_or_are_dropped_if_they_are_far_off)
{
    assert_string_equal(finished(400), "-1: 200; 0: 400; 1: 400; ");
    assert_string_equal(finished(520), "0: 500; 1: 500; ");
    assert_string_equal(finished(800), "-1: 1000; ");
}

#define SHARING_TEST(name) cmocka_unit_test_setup(name, start)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHARING_TEST(each_activity_gets_its_part_and_only_samples_in_the_gaps_host_code_count),
        SHARING_TEST(a_gap_before_work_that_was_queued_blames_no_later_code),
        SHARING_TEST(work_that_seems_to_start_before_its_call_is_moved_to_it),
        SHARING_TEST(a_migration_has_no_call_and_is_placed_by_its_time),
        SHARING_TEST(a_launch_that_has_left_the_history_gets_all_of_its_gap),
        SHARING_TEST(charges_are_made_to_add_up_or_are_dropped_if_they_are_far_off),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
