#include "tests/support/testing.h"

#include "tools/analyze/kernels/names.h"
#include "tools/symbols/names.h"

#include <string.h>

/* Each case is a kernel, its group and its short name, in a table that holds all the cases. */
static void expect_names(const char *const cases[][3], size_t count)
{
    struct pool pool = {0};
    struct kernel_name *names = pool_allocate(&pool, count, sizeof *names);

    for (size_t i = 0; i < count; i++) {
        names[i].kernel = name_with_parameters(&pool, cases[i][0]);
    }
    kernel_names_tell_apart(&pool, names, count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(names[i].group, cases[i][1]);
        assert_string_equal(names[i].short_name, cases[i][2]);
    }
    pool_free(&pool);
}

TEST(a_kernel_of_its_own_goes_by_its_plain_name)
{
    static const char *const cases[][3] = {
        {"fill", "fill", "fill"},
        {"_Z5saxpyIfEviT_PS0_S1_", "saxpy", "saxpy<float>"},
        {"_Z5saxpyIdEviT_PS0_S1_", "saxpy", "saxpy<double>"},
        {"add(int, float*)", "add", "add [float*]"},
        {"add(int, double*)", "add", "add [double*]"},
        {"add(int)", "add", "add"},
        {"ocean::step(float*)", "ocean::step", "ocean::step"},
        {"ice::step(float*)", "ice::step", "ice::step"},
        {"ice::melt(float*)", "melt", "melt"},
        {"gemm<Tile<128, 128, 32>, RowMajor, RowMajor, true>(P)", "gemm", "gemm [true]"},
        {"gemm<Tile<128, 128, 32>, RowMajor, RowMajor, false>(P)", "gemm", "gemm [false]"},
        {"apply<AddFunctor>(AddFunctor)", "apply", "apply<AddFunctor>"},
        {"[CUDA graph]", "[CUDA graph]", "[CUDA graph]"},
    };

    expect_names(cases, COUNT_OF(cases));
}

TEST(a_lambda_goes_by_the_function_that_holds_it)
{
    static const char *const cases[][3] = {
        {"_ZN3lib7for_allIZ6advectR4GridEUliE_EEvT_", "advect", "advect #1"},
        {"_ZN3lib7for_allIZ6advectR4GridEUliE0_EEvT_", "advect", "advect #2"},
        {"lib::for_all<main::{lambda(int)#1}>(int)", "main", "main"},
        {"for_all<Heat<float>::operator()(int) const::{lambda(int)#1}>(int)", "Heat", "Heat"},
        {"for_all<void mix<float>(T1&)::[lambda(int) (instance 3)]>(T1)", "mix", "mix #3"},
        {"for_all<void mix<float>(T1&)::[lambda(int) (instance 12)]>(T1)", "mix", "mix #12"},
        {"for_all<tile<flux()::{lambda(int)#1}>(int)::{lambda()#1}>(int)", "flux", "flux"},
        {"for_all<__nv_dl_wrapper_t<__nv_dl_tag<void (*)(int), &(ns::relax(int)), 2u>, int> >(int)",
         "relax", "relax"},
        {"for_all<__nv_dl_wrapper_t<__nv_dl_tag<void (Sea<float>::*)(), &Sea<float>::tide, 1u> > "
         ">()",
         "tide", "tide"},
        {"for_all<cast()::{lambda()#1}::operator()() const::{lambda(float)#7}>()", "cast",
         "cast [float]"},
        {"for_all<cast()::{lambda()#1}::operator()() const::{lambda(c10::Half)#9}>()", "cast",
         "cast [Half]"},
    };

    expect_names(cases, COUNT_OF(cases));
}

TEST(a_generic_kernel_of_a_library_goes_by_its_functor)
{
    static const char *const cases[][3] = {
        {"at::native::elementwise_kernel<128, at::native::gpu_kernel_impl<"
         "at::native::BinaryFunctor<float, at::native::MulFunctor<float> > "
         ">(at::Iterator&)::{lambda(int)#1}>(int)",
         "MulFunctor", "MulFunctor [elementwise_kernel]"},
        {"at::native::vectorized_kernel<4, at::native::MulFunctor<float> >(int)", "MulFunctor",
         "MulFunctor [vectorized_kernel]"},
        {"at::native::reduce_kernel<512, at::native::ReduceOp<float, at::native::MeanOps<float> > "
         ">()",
         "MeanOps", "MeanOps"},
        {"at::native::layer_norm_kernel<float>(int)", "layer_norm_kernel",
         "layer_norm_kernel<float>"},
        {"Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<md::Force<3>, "
         "Kokkos::RangePolicy<Kokkos::Cuda>, Kokkos::Cuda> >(int)",
         "Force", "Force"},
        {"cutlass::Kernel2<cutlass_80_simt_sgemm>(cutlass_80_simt_sgemm::Params)",
         "cutlass_80_simt_sgemm", "cutlass_80_simt_sgemm"},
        {"cutlass::Kernel<cutlass::gemm::Gemm<float, 4, true> >(int)", "Kernel", "Kernel"},
    };

    expect_names(cases, COUNT_OF(cases));
}

TEST(a_directive_goes_by_its_function)
{
    static const char *const cases[][3] = {
        {"_Z10tendenciesv$_omp_fn$0", "tendencies", "tendencies"},
        {"main$_omp_fn$0", "main", "main #0"},
        {"main$_omp_fn$1", "main", "main #1"},
        {"__waves_MOD_smooth$_omp_fn$2", "smooth", "smooth"},
        {"_ZL4haloi$constprop$0$_omp_fn$0", "halo", "halo"},
        {"flux_x_12_gpu", "flux_x", "flux_x [line_12]"},
        {"flux_x_40_gpu", "flux_x", "flux_x [line_40, flux_x_40_gpu]"},
        {"flux_x_40_gpu__red", "flux_x", "flux_x [line_40, flux_x_40_gpu__red]"},
        {"nvkernel__Z5sweepv_F1L30_2", "sweep", "sweep"},
        {"__omp_offloading_10302_2c1a7b__Z6jacobiPd_l25", "jacobi", "jacobi"},
        {"axpy_$ck_L14_1", "axpy", "axpy"},
        {"stage_2_gpu(float*)", "stage_2_gpu", "stage_2_gpu"},
    };

    expect_names(cases, COUNT_OF(cases));
}

/* Other tools cut names short, and a file may hold anything. */
TEST(every_start_of_a_name_gets_a_name_of_its_own)
{
    static const char whole[] = "at::k<4, a::f<b::MulFunctor<int> >(T&)::{lambda(int)#1}, "
                                "__nv_dl_tag<x, &(y), 1u>>>(int)) $_omp_fn$0_l2_3_gpu";
    struct kernel_name names[sizeof whole];
    struct pool pool = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i].kernel = pool_format(&pool, "%.*s", (int)i, whole);
    }
    kernel_names_tell_apart(&pool, names, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t j = 0; j < i; j++) {
            assert_string_not_equal(names[i].short_name, names[j].short_name);
        }
    }
    char *deep = memset(pool_allocate(&pool, 100001, 1), '<', 100000);
    assert_string_equal(kernel_brief_name(&pool, deep), deep);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_of_its_own_goes_by_its_plain_name),
        cmocka_unit_test(a_lambda_goes_by_the_function_that_holds_it),
        cmocka_unit_test(a_generic_kernel_of_a_library_goes_by_its_functor),
        cmocka_unit_test(a_directive_goes_by_its_function),
        cmocka_unit_test(every_start_of_a_name_gets_a_name_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
