/* Records laid out by one CUDA version's headers, walked by its real CUPTI, read by our one build.
 */
#include "tests/support/cupti_records.h"
#include "tests/support/testing.h"

#include "preload/runtimes/cuda/activity_records.h"
#include "preload/runtimes/cuda/cupti/gpu_work.h"

enum {
    LAUNCH = 800,
    COPY = 1600,
};

static int start(void **state)
{
    (void)state;
    return !start_reading_records();
}

static const struct record_gpu_work *work_of(record_ref call, enum gpu_work_kind kind,
                                             enum copy_direction direction)
{
    const struct record_gpu_work *work = NULL;

    for (record_ref ref = recording->header_bytes; ref < recording->used_bytes;
         ref += work->head.bytes) {
        work = recording_at(ref);
        if (work->head.type == RECORD_GPU_WORK && work->call == call && work->kind == kind &&
            work->direction == direction) {
            return work;
        }
    }
    stop_test("no work of kind %d for call %u", kind, call);
}

TEST(records_of_every_kind_reach_their_calls)
{
    struct {
        kernel_record kernels[3];
        CUpti_ActivityMemcpy6 copy;
        CUpti_ActivityMemcpyPtoP4 peer;
        CUpti_ActivityMemset4 set;
    } buffer = {
        {kernel(1, 900, 950), kernel(2, 100, 400), kernel(2, 0, 0)},
        {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
         .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
         .bytes = 64,
         .start = 10,
         .end = 17,
         .correlationId = 3},
        {.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
         .dstDeviceId = 1,
         .bytes = 32,
         .start = 10,
         .end = 15,
         .correlationId = 3},
        {.kind = CUPTI_ACTIVITY_KIND_MEMSET,
         .bytes = 16,
         .start = 10,
         .end = 13,
         .correlationId = 3},
    };

    gpu_work_expect(1, LAUNCH, 0);
    gpu_work_expect(2, LAUNCH, 0);
    gpu_work_expect(3, COPY, 0);
    activity_read_buffer((uint8_t *)&buffer, sizeof buffer);

    const struct record_gpu_work *kernels = work_of(LAUNCH, GPU_KERNEL, DIRECTION_UNKNOWN);
    assert_string_equal(((struct record_text *)recording_at(kernels->name))->text, "_Z1kv");
    assert_int_equal(kernels->count, 3);
    assert_int_equal(kernels->untimed, 1);
    assert_int_equal(kernels->gpu_ns, 350);
    assert_int_equal(kernels->first_ns, 300);
    assert_int_equal(work_of(COPY, GPU_COPY, DIRECTION_D2H)->bytes, 64);
    assert_int_equal(work_of(COPY, GPU_COPY, DIRECTION_D2H)->gpu_ns, 7);
    assert_int_equal(work_of(COPY, GPU_COPY, DIRECTION_PEER)->gpu_ns, 5);
    assert_int_equal(work_of(COPY, GPU_SET, DIRECTION_UNKNOWN)->gpu_ns, 3);
}

TEST(a_forgotten_id_is_not_given_to_the_call_that_took_its_place)
{
    kernel_record late = kernel(9, 10, 21);

    gpu_work_expect(9, LAUNCH, 0);
    gpu_work_expect(9 + GPU_WORK_REMEMBERED_IDS, COPY, 0);
    activity_read_buffer((uint8_t *)&late, sizeof late);
    assert_int_equal(work_of(0, GPU_KERNEL, DIRECTION_UNKNOWN)->gpu_ns, 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_every_kind_reach_their_calls),
        cmocka_unit_test(a_forgotten_id_is_not_given_to_the_call_that_took_its_place),
    };

    return cmocka_run_group_tests(tests, start, NULL);
}
