/* What the decoder finds in the loops of tests/programs/loop_kernels.c, as each compiler built
 * them. */
#include "tests/support/harness.h"
#include "tools/loops/instructions.h"
#include "tools/loops/loops.h"

#include <elf.h>
#include <fcntl.h>

#define BUILD_TEST(name, build) E2E_TEST_OF(name, "loop-kernels-" build ".so")

/* Returns how many loops the kernel has, and gives the one with the most arithmetic. */
static size_t find_loops(const char *build, const char *kernel, struct profile_loop *largest)
{
    require_program(build, "the compiler of that build");
    const char *path = shell("printf %%s \"$PROGRAMS/%s\"", build).out;
    const char *address =
        shell("readelf -W --dyn-syms '%s' | sed -n 's/.*:\\(.*\\) %s$/\\1/p'", path, kernel).out;
    struct binary *binary = binary_open(open(path, O_RDONLY), path, NULL, 0, false);
    struct binary_function function;

    assert_true(binary_find_function(binary, strtoull(address, NULL, 16), &function));
    struct found_loops loops = loops_of_function(binary, function, NULL, 0);
    size_t count = loops.all.count;
    for (size_t i = 0, most = 0; i < count; i++) {
        if (loops.all.items[i].arithmetic.all.count > most) {
            most = loops.all.items[i].arithmetic.all.count;
            *largest = loops.all.items[i].facts;
        }
    }
    found_loops_free(&loops);
    binary_close(binary);
    return count;
}

static struct profile_loop loop_of(const char *build, const char *kernel)
{
    struct profile_loop loop = {0};

    assert_true(find_loops(build, kernel, &loop) > 0);
    return loop;
}

static struct profile_loop independent_loop_of(const char *build, const char *kernel)
{
    struct profile_loop loop = loop_of(build, kernel);

    if (loop.has_recurrence || !loop.is_counted || loop.scattered_accesses > 0 || loop.calls > 0 ||
        loop.has_serial_instructions || loop.is_unoptimised != (strstr(build, "O0") != NULL)) {
        stop_test("the loop of %s is taken for one that cannot be vectorised", kernel);
    }
    return loop;
}

TEST(arithmetic_and_streams_are_counted)
{
    struct profile_loop loop = independent_loop_of(*state, "triad");
    int64_t unrolled = loop.stream_bytes / 24;

    assert_int_equal(loop.stream_bytes % 24, 0);
    assert_int_equal(loop.scalar_instructions + loop.fused_instructions, 2 * unrolled);
    assert_int_equal(loop.vector_instructions, 0);
    assert_int_equal(loop.float_bytes, 8);
    assert_int_equal(loop.streams, 3);
    assert_int_equal(loop.stored_streams, 1);
    assert_int_equal(loop.sparse_streams, 0);
    assert_int_equal(loop.reductions, 0);
    assert_int_equal(loop.branches, 0);
    assert_int_equal(loop.compiled_vector_bits, strstr(*state, "avx") ? 256 : 128);

    assert_int_equal(independent_loop_of(*state, "many_arrays").stored_streams, 4);
    assert_int_equal(independent_loop_of(*state, "fields").sparse_streams, 1);
    assert_true(independent_loop_of(*state, "clamped").divisions > 0);
}

TEST(a_reduction_is_told_from_a_recurrence)
{
    assert_true(independent_loop_of(*state, "dot").reductions > 0);
    assert_true(independent_loop_of(*state, "sum_of_polynomials").reductions > 0);
    assert_true(loop_of(*state, "recurrence").has_recurrence);
    assert_true(loop_of(*state, "running_sum").has_recurrence);
    assert_true(loop_of(*state, "through_memory").has_recurrence);
    assert_true(loop_of(*state, "linked").has_recurrence);
    assert_true(loop_of(*state, "random_walk").has_recurrence);
}

TEST(what_stops_vectors_is_seen)
{
    assert_true(loop_of(*state, "gathered").scattered_accesses > 0);
    assert_true(loop_of(*state, "column").scattered_accesses > 0);
    assert_false(loop_of(*state, "until_negative").is_counted);
    assert_true(loop_of(*state, "with_calls").calls > 0);
}

TEST(a_call_that_only_sets_errno_is_no_call)
{
    struct profile_loop loop = independent_loop_of(*state, "roots");

    assert_true(loop.errno_calls > 0);
    assert_int_equal(loop.divisions, 2 * loop.errno_calls);
    assert_int_equal(loop.branches, 0);
}

TEST(neon_is_vector_arithmetic)
{
    struct profile_loop loop = loop_of(*state, "sum_of_polynomials");

    assert_true(loop.vector_instructions > 0);
    assert_int_equal(loop.scalar_instructions, 0);
    assert_int_equal(loop.float_bytes, 8);
}

/* Its scalar loop is the fallback for arrays that overlap, and the vector loop may be unknown. */
TEST(a_vector_loop_is_never_overlooked)
{
    struct profile_loop loop = {0};

    assert_int_not_equal(find_loops(*state, "polynomial", &loop), 1);
}

static size_t count_decoded(const char *code, size_t bytes)
{
    struct instructions decoded =
        instructions_decode(EM_X86_64, (const uint8_t *)code, (struct range){64, 64 + bytes});

    free(decoded.all.items);
    return decoded.all.count;
}

TEST(one_unknown_instruction_leaves_the_whole_function_out)
{
    /* addsd and ret, and then the same with an opcode that 64-bit code does not have. */
    assert_int_equal(count_decoded("\xf2\x0f\x58\xc1\xc3", 5), 2);
    assert_int_equal(count_decoded("\xf2\x0f\x58\xc1\x06\xc3", 6), 0);
}

#define TESTS_OF_ANY(build)                                                                        \
    BUILD_TEST(arithmetic_and_streams_are_counted, build),                                         \
        BUILD_TEST(a_reduction_is_told_from_a_recurrence, build),                                  \
        BUILD_TEST(what_stops_vectors_is_seen, build)
#define TESTS_OF_OPTIMISED(build)                                                                  \
    TESTS_OF_ANY(build), BUILD_TEST(a_call_that_only_sets_errno_is_no_call, build)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TESTS_OF_ANY("O0"),
        TESTS_OF_ANY("clang-O0"),
        TESTS_OF_ANY("aarch64-O0"),
        TESTS_OF_OPTIMISED("O2"),
        TESTS_OF_OPTIMISED("unrolled"),
#ifdef __x86_64__
        TESTS_OF_OPTIMISED("avx"),
#endif
        TESTS_OF_OPTIMISED("clang"),
        TESTS_OF_OPTIMISED("aarch64"),
        TESTS_OF_OPTIMISED("aarch64-clang"),
        BUILD_TEST(neon_is_vector_arithmetic, "aarch64-O3"),
        BUILD_TEST(a_vector_loop_is_never_overlooked, "aarch64-sve"),
        cmocka_unit_test(one_unknown_instruction_leaves_the_whole_function_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
