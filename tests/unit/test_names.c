#include "tests/support/testing.h"

#include "tools/ownership/owners.h"
#include "tools/symbols/names.h"

TEST(functions_get_their_source_names)
{
    static const char *const cases[][2] = {
        {"solve", "solve"},
        {"solve.constprop.0.isra.0", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__stencil_MOD_smooth._omp_fn.0", "stencil::smooth"},
        {"_Z4stepPf.cold", "step"},
        {"_Z5saxpyIfEviT_PS0_S1_", "saxpy<float>"},
        {"_ZN12_GLOBAL__N_16helperEi", "helper"},
        {"_ZNK4Grid4nameB5cxx11Ev", "Grid::name"},
        {"_ZNK4GridltERKS_", "Grid::operator<"},
        {"_ZN4GridclEi", "Grid::operator()"},
        {"_ZN4GridnwEm", "Grid::operator new"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_ZZNK4Grid3runEvENKUlvE_clEv", "Grid::run() const::{lambda()#1}::operator()"},
        {"_Z5applyPFviE", "apply"},
        {"_Z4makeIjESt4pairIT_S1_Ev", "make<unsigned int>"},
        {"__nv_static_25__d0a1b2c3_4_a_cu_5e6f7a8b__Z4fillPf", "fill"},
        {"solve.lto_priv.0.cold", "solve"},
        {"solve.arch_haswell", "solve"},
        {"inner.0", "inner"},
        {"master.0.solve_", "master.0.solve_"},
        {"__shapes.impl_MOD_hidden", "shapes.impl::hidden"},
        {"main.(*Grid).part.func1", "main.(*Grid).part.func1"},
        {"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.7",
         "app::main::{{closure}}"},
        {"_ZN39_$LT$app..Grid$u20$as$u20$app..Step$GT$4step17h0123456789abcdefE",
         "<app::Grid as app::Step>::step"},
        {"_RNvXNtCs6GmmlP4bgsG_1r3geoINtB2_4GridmENtB2_4Step4step",
         "<r::geo::Grid<u32> as r::geo::Step>::step"},
        {"_RINvCs6GmmlP4bgsG_1r5applyNCNvB2_4main0EB2_", "r::apply<r::main::{closure#0}>"},
        {"_RINvC1r1fRShTbQeEAdj4_E", "r::f<&[u8], (bool, &mut str), [f64; 0x4]>"},
        {"_RNvB_1f", "_RNvB_1f"},
        {"_RNvC1r9cut", "_RNvC1r9cut"},
        {"_Znot mangled", "_Znot mangled"},
        {"", ""},
    };
    struct pool pool = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(name_of_function(&pool, cases[i][0]), cases[i][1]);
    }
    pool_free(&pool);
}

TEST(template_arguments_can_be_left_out_beside_operators)
{
    static const char *const cases[][2] = {
        {"std::vector<int, A<int> >::at", "std::vector<>::at"},
        {"std::operator<< <std::char_traits<char> >", "std::operator<< <>"},
        {"M<double, -1>::operator+=<P<M<int> > >", "M<>::operator+=<>"},
        {"ptr<T>::operator->", "ptr<>::operator->"},
        {"apply<Grid::operator>(int)::{lambda()#1}>", "apply<>"},
        {"<Grid as Debug>::fmt", "<Grid as Debug>::fmt"},
        {"cut<short<by", "cut<>"},
    };
    struct pool pool = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(name_without_template_arguments(&pool, cases[i][0]), cases[i][1]);
    }
    pool_free(&pool);
}

TEST(in_go_nothing_is_a_compilers_suffix)
{
    struct pool pool = {0};

    assert_string_equal(name_in_go(&pool, "main.init.0"), "main.init.0");
    assert_string_equal(name_in_go(&pool, "runtime.goexit.abi0"), "runtime.goexit");
    assert_string_equal(name_in_go(&pool, "_Z4stepPf.cold"), "step");
    pool_free(&pool);
}

TEST(kernels_keep_their_parameters)
{
    struct pool pool = {0};

    assert_string_equal(name_with_parameters(&pool, "_Z5saxpyIfEviT_PS0_S1_"),
                        "saxpy<float>(int, float, float*, float*)");
    assert_string_equal(name_with_parameters(&pool, "main$_omp_fn$0"), "main$_omp_fn$0");
    pool_free(&pool);
}

TEST(libraries_are_told_from_the_users)
{
    assert_int_equal(owner_of_module("libc.so.6"), OWNER_SYSTEM);
    assert_int_equal(owner_of_module("libc-2.28.so"), OWNER_SYSTEM);
    assert_int_equal(owner_of_module("libstdc++.so.6.0.30"), OWNER_SYSTEM);
    assert_int_equal(owner_of_module("libgomp-a34b3233.so.1"), OWNER_SYSTEM);
    assert_int_equal(owner_of_module("[vdso]"), OWNER_SYSTEM);
    assert_int_equal(owner_of_module("libgomp-plugin-nvptx.so.1"), OWNER_OPENACC);
    assert_int_equal(owner_of_module("libcuda.so.580.65"), OWNER_CUDA_INTERNAL);
    assert_int_equal(owner_of_module("libcublasLt.so.13"), OWNER_CUDA);
    assert_int_equal(owner_of_module("libcudakernels.so"), OWNER_USER);
    assert_int_equal(owner_of_module("libmesh.so"), OWNER_USER);
    assert_int_equal(owner_of_module("libopenblas.so.0"), OWNER_USER);
}

TEST(headers_and_stubs_are_told_from_the_users_functions)
{
    assert_int_equal(owner_of_function("cudaMallocManaged<float>", NULL), OWNER_CUDA);
    assert_int_equal(owner_of_function("f", "/opt/cuda/include/cuda_runtime.h"), OWNER_CUDA);
    assert_int_equal(owner_of_function("a::__wrapper__device_stub_k<int>", NULL),
                     OWNER_LAUNCH_STUB);
    assert_int_equal(owner_of_function("std::sort", "/usr/include/c++/12/bits/stl_algo.h"),
                     OWNER_SYSTEM);
    assert_int_equal(owner_of_function("cudaMallocChecked", NULL), OWNER_USER);
    assert_int_equal(owner_of_function("acc_update_bodies", "/src/nbody.c"), OWNER_USER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_get_their_source_names),
        cmocka_unit_test(template_arguments_can_be_left_out_beside_operators),
        cmocka_unit_test(in_go_nothing_is_a_compilers_suffix),
        cmocka_unit_test(kernels_keep_their_parameters),
        cmocka_unit_test(libraries_are_told_from_the_users),
        cmocka_unit_test(headers_and_stubs_are_told_from_the_users_functions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
