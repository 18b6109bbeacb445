/* Unions of GPU records' times, and which kernel a fault belongs to. */
#include "tests/support/testing.h"

#include "preload/gpu/timeline.h"

#include <stdlib.h>

#define MS 1000000ULL

enum {
    KERNELS = 4
};

static struct timeline timeline;
static struct paging_amounts charged[KERNELS];
static int notes;
static uint64_t gaps_ns;
static struct timeline_gap last_gap;

static void charge(void *unused, uint32_t paging, const struct launch *launch,
                   struct paging_amounts amounts)
{
    (void)unused;
    (void)paging;
    paging_amounts_add(&charged[launch->work], amounts);
}

static void note(void *unused, const char *text)
{
    (void)unused;
    (void)text;
    notes++;
}

static void add_gap(void *unused, const struct timeline_gap *gap)
{
    (void)unused;
    gaps_ns += interval_ns(gap->time);
    last_gap = *gap;
}

static int start(void **state)
{
    (void)state;
    timeline.kernels = (struct running_kernels){.charge = charge, .note = note};
    memset(charged, 0, sizeof charged);
    timeline.on_gap = add_gap;
    notes = 0;
    gaps_ns = 0;
    return 0;
}

static int stop(void **state)
{
    (void)state;
    timeline_free(&timeline);
    return 0;
}

static void kernel(uint32_t number, uint64_t start_ns, uint64_t end_ns)
{
    timeline_add_kernel(&timeline, &(struct timeline_kernel){
                                       .launch = {start_ns, end_ns, number, 0}, .may_page = true});
}

static uint64_t event(enum paging_counter counter, enum paging_cause cause, uint64_t start_ns,
                      uint64_t end_ns)
{
    return timeline_add_paging(
        &timeline,
        &(struct timeline_paging){.counter = counter, .cause = cause, .time = {start_ns, end_ns}});
}

static struct gpu_times totals(void)
{
    struct gpu_times times;

    assert_true(timeline_totals(&timeline, 0, &times));
    return times;
}

TEST(a_union_agrees_with_marking_each_instant)
{
    enum {
        INSTANTS = 200000
    };
    static bool is_covered[INSTANTS];
    struct interval_set set = {0};
    uint64_t covered_ns = 0;
    unsigned seed = 3;

    for (int i = 0; i < 20000; i++) {
        uint64_t start_ns = (uint64_t)rand_r(&seed) % (INSTANTS - 100);
        uint64_t end_ns = start_ns + (uint64_t)rand_r(&seed) % (i % 50 ? 12 : 100);
        struct interval narrowed = {start_ns, end_ns};
        uint64_t new_ns = interval_set_add(&set, &narrowed, 0);
        uint64_t marked = 0;
        for (uint64_t instant = start_ns; instant < end_ns; instant++) {
            assert_true(is_covered[instant] ||
                        (instant >= narrowed.start_ns && instant < narrowed.end_ns));
            marked += !is_covered[instant];
            is_covered[instant] = true;
        }
        assert_int_equal(new_ns, marked);
        covered_ns += marked;
    }
    assert_int_equal(set.covered_ns, covered_ns);
    assert_int_equal(set.doubt_ns, 0);
    interval_set_free(&set);
}

TEST(a_gpu_is_busy_while_any_stream_is)
{
    kernel(0, 100, 200);
    kernel(1, 500, 600);
    kernel(2, 150, 300);
    timeline_add_work(&timeline, 0, (struct interval){280, 350}, 0);
    event(PAGING_H2D, CAUSE_PREFETCH, 900, 1000);
    event(PAGING_CPU_FAULT, CAUSE_NONE, 5000, 5000);

    assert_int_equal(totals().span_ns, 900);
    assert_int_equal(totals().kernel_busy_ns, 300);
    assert_int_equal(totals().busy_ns, 450);
}

TEST(a_gap_is_handed_over_once_with_the_work_that_ended_it)
{
    timeline_add_work(&timeline, 0, (struct interval){100, 200}, 1);
    timeline_add_work(&timeline, 0, (struct interval){520, 600}, 2);
    timeline_add_work(&timeline, 0, (struct interval){900, 950}, 3);
    timeline_add_work(&timeline, 0, (struct interval){500, 550}, 4);
    timeline_close_gaps(&timeline, 800);
    assert_int_equal(gaps_ns, 300);
    assert_int_equal(last_gap.submission, 4);

    timeline_close_gaps(&timeline, UINT64_MAX);
    timeline_close_gaps(&timeline, UINT64_MAX);
    assert_int_equal(gaps_ns, 600);
    assert_int_equal(last_gap.submission, 3);
}

TEST(communication_counts_only_while_no_other_kernel_runs)
{
    kernel(0, 100, 200);
    timeline_add_kernel(&timeline, &(struct timeline_kernel){.launch = {150, 500, 1, 0},
                                                             .name = "_Z21ncclDevKernel_Genericv"});
    kernel(2, 400, 450);
    assert_int_equal(totals().kernel_busy_ns, 400);
    assert_int_equal(totals().compute_busy_ns, 150);
}

static void add_brief_copies(uint64_t count, uint64_t offset_ns)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t start_ns = 1000 + 100 * i + offset_ns;
        timeline_add_work(&timeline, 0, (struct interval){start_ns, start_ns + 30}, 0);
    }
}

TEST(a_long_run_stays_exact_and_a_late_long_kernel_covers_it)
{
    uint64_t count = 5ULL * INTERVAL_SET_CAPACITY;

    add_brief_copies(count, 0);
    assert_int_equal(totals().busy_ns, 30 * count);
    timeline_close_gaps(&timeline, UINT64_MAX);
    assert_int_equal(gaps_ns, 70 * (count - 1));
    kernel(0, 500, 2000 + 100 * count);
    assert_int_equal(totals().busy_ns, 1500 + 100 * count);
}

TEST(a_stream_that_comes_too_late_to_place_makes_the_total_unknown)
{
    add_brief_copies(3ULL * INTERVAL_SET_CAPACITY, 0);
    add_brief_copies(INTERVAL_SET_CAPACITY, 50);
    assert_int_equal(totals().busy_ns, GPU_TIME_UNKNOWN);
}

TEST(overlapping_faults_count_once_in_either_order)
{
    assert_int_equal(event(PAGING_GPU_FAULT, CAUSE_NONE, 300, 700), 400);
    assert_int_equal(event(PAGING_GPU_FAULT, CAUSE_NONE, 200, 500), 100);
    assert_int_equal(event(PAGING_GPU_FAULT, CAUSE_NONE, 600, 800), 100);
    assert_int_equal(event(PAGING_GPU_FAULT, CAUSE_NONE, 350, 400), 0);
    kernel(0, 100, 900);
    running_kernels_settle(&timeline.kernels);
    assert_int_equal(charged[0].count, 4);
    assert_int_equal(charged[0].ns, 600);
}

TEST(a_first_fault_that_begins_in_the_kernel_before_is_the_later_ones)
{
    kernel(0, 100, 1000);
    event(PAGING_GPU_FAULT, CAUSE_NONE, 900, 1100);
    running_kernels_settle(&timeline.kernels);
    kernel(1, 1010, 1120);
    running_kernels_finish(&timeline.kernels);
    assert_int_equal(charged[0].count, 0);
    assert_int_equal(charged[1].count, 1);
    /* Never more than the kernel's own 110. */
    assert_int_equal(charged[1].ns, 90);
    assert_int_equal(notes, 0);
}

TEST(what_only_a_kernel_can_cause_goes_to_the_nearest)
{
    kernel(0, 10 * MS, 11 * MS);
    kernel(1, 20 * MS, 21 * MS);
    event(PAGING_H2D, CAUSE_FAULT, 10 * MS - 90, 10 * MS - 40);
    event(PAGING_GPU_FAULT, CAUSE_NONE, 21 * MS - 50, 21 * MS + 20);
    event(PAGING_H2D, CAUSE_FAULT, 15 * MS, 15 * MS + 50);
    event(PAGING_D2H, CAUSE_FAULT, 10 * MS - 90, 10 * MS - 40);
    running_kernels_finish(&timeline.kernels);
    assert_int_equal(charged[0].count, 1);
    assert_int_equal(charged[1].count, 1);
    assert_int_equal(charged[1].ns, 50);
}

TEST(a_prefetch_is_no_kernels)
{
    kernel(0, 100, 900);
    event(PAGING_H2D, CAUSE_PREFETCH, 200, 300);
    running_kernels_finish(&timeline.kernels);
    assert_int_equal(charged[0].count, 0);
}

#define TIMELINE_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_union_agrees_with_marking_each_instant),
        TIMELINE_TEST(a_gpu_is_busy_while_any_stream_is),
        TIMELINE_TEST(a_gap_is_handed_over_once_with_the_work_that_ended_it),
        TIMELINE_TEST(communication_counts_only_while_no_other_kernel_runs),
        TIMELINE_TEST(a_long_run_stays_exact_and_a_late_long_kernel_covers_it),
        TIMELINE_TEST(a_stream_that_comes_too_late_to_place_makes_the_total_unknown),
        TIMELINE_TEST(overlapping_faults_count_once_in_either_order),
        TIMELINE_TEST(a_first_fault_that_begins_in_the_kernel_before_is_the_later_ones),
        TIMELINE_TEST(what_only_a_kernel_can_cause_goes_to_the_nearest),
        TIMELINE_TEST(a_prefetch_is_no_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
