#include "tools/resolve/owners.h"

#include "tools/support/text.h"

#include <fnmatch.h>

#define LAUNCH_STUB_NAME "__@(device_stub_|wrapper__device_stub_|cudaLaunchKernel_helper)*"

struct rule {
    const char *pattern;
    enum owner owner;
};

/* In each table, the first match wins. */
static const struct rule module_rules[] = {
    {"libprofshim[.-]*", OWNER_SHIM},
    {"lib@(cuda|cupti)[.-]*", OWNER_CUDA_INTERNAL},
    {"lib@(cudart|cublas|cublasLt|cufft|cufftw|curand|cusolver|cusolverMg|cusparse|cusparseLt)[.-]"
     "*",
     OWNER_CUDA},
    {"lib@(cudnn|cutensor|cufile|nccl|nvshmem|npp|nvrtc|nvJitLink|nvblas|nvperf_|nvidia-)*",
     OWNER_CUDA},
    {"lib@(cudafor|cudadevice|cudawrap|nvhpcman)*", OWNER_CUDA},
    {"lib@(acchost|accdevice|accdevaux|acccuda|accstub|accnotify|crayacc|gomp-plugin-)*",
     OWNER_OPENACC},
    {"lib@(c|m|mvec|pthread|dl|rt|gcc_s|stdc++|c++|c++abi|gfortran|quadmath)@(.so|-[0-9a-f])*",
     OWNER_SYSTEM},
    {"lib@(gomp|omp|iomp5|nvomp|nvc|nvf|nvf-avx2|nvcpumath|nvcpumath-avx2|nvhpcatm)[.-]*",
     OWNER_SYSTEM},
    {"lib@(nvToolsExt|nvtx3interop|nvhpcwrapnvtx)[.-]*", OWNER_SYSTEM},
    {"@(ld-linux*|ld-2.*|\\[vdso\\])", OWNER_SYSTEM},
};

/* Every function meets these. fnmatch is slow with a pattern that begins with alternatives. */
static const struct rule name_rules[] = {
    {LAUNCH_STUB_NAME, OWNER_LAUNCH_STUB},
    {"*::" LAUNCH_STUB_NAME, OWNER_LAUNCH_STUB},
    {"libcudart_static_*", OWNER_CUDA_INTERNAL},
    {"__cudart*", OWNER_CUDA_INTERNAL},
    {"cudart::*", OWNER_CUDA_INTERNAL},
    {"__@(cuda[A-Z]|nv_|sti____cuda)*", OWNER_CUDA},
    {"thrust::*", OWNER_CUDA_TEMPLATE},
    {"cub::*", OWNER_CUDA_TEMPLATE},
    {"GOACC_*", OWNER_OPENACC},
    {"goacc_*", OWNER_OPENACC},
    {"__pgi_uacc_*", OWNER_OPENACC},
    {"GOMP_*", OWNER_SYSTEM},
    {"gomp_*", OWNER_SYSTEM},
    {"profshim_@(begin|end)", OWNER_SHIM},
    {"nvtx@(3::*|?(Domain)Range@(Push|Start)@(A|W|Ex|Payload)?(_impl_init_*))", OWNER_SYSTEM},
};

/* For code without debug information, which has no file to tell by. */
static const struct rule bare_name_rules[] = {
    {"cuda@(Malloc|MallocHost|MallocManaged|MallocPitch|MallocAsync|MallocFromPoolAsync)?(<*)",
     OWNER_CUDA},
    {"cuda@(HostAlloc|StreamAttachMemAsync|MemPrefetchAsync|MemAdvise)?(<*)", OWNER_CUDA},
    {"cudaMemcpy@(To|From)Symbol?(Async)?(<*)", OWNER_CUDA},
    {"cudaGraphLaunch?(_ptsz)", OWNER_CUDA},
    {"cudaLaunch@(Kernel|KernelEx|CooperativeKernel)?(<*)", OWNER_CUDA},
    {"acc_@(copyin|copyout|create|delete|update_|wait|init|malloc|free|memcpy_|present_or_)*",
     OWNER_OPENACC},
};

static const struct rule import_rules[] = {
    {"@(operator new|operator delete|std::|__cxa_|_gfortran_|omp_)*", OWNER_SYSTEM},
};

static const struct rule file_rules[] = {
    {"*.cudafe1.stub.c", OWNER_LAUNCH_STUB},
    {"*/cuda_@(runtime|?(device_)runtime_api).h", OWNER_CUDA},
    {"*/crt/@(host_runtime|device_functions).h", OWNER_CUDA},
    {"*/include/thrust/*", OWNER_CUDA_TEMPLATE},
    {"*/include/cub/*", OWNER_CUDA_TEMPLATE},
    {"*/include/cccl/*", OWNER_CUDA_TEMPLATE},
    {"*/include/cuda/std/*", OWNER_CUDA_TEMPLATE},
    {"*/include/c++/*", OWNER_SYSTEM},
    {"/usr/include/*bits/*", OWNER_SYSTEM},
    {"/rustc/*/library/*", OWNER_SYSTEM},
    {"/rust/deps/*", OWNER_SYSTEM},
    {"*/lib/@(gcc|clang)/*", OWNER_SYSTEM},
};

static enum owner match(const struct rule *rules, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(rules[i].pattern, text, FNM_EXTMATCH) == 0) {
            return rules[i].owner;
        }
    }
    return OWNER_USER;
}

enum owner owner_of_module(const char *file_name)
{
    return match(module_rules, COUNT_OF(module_rules), file_name);
}

enum owner owner_of_function(const char *name, const char *file)
{
    enum owner owner = match(name_rules, COUNT_OF(name_rules), name);

    if (owner != OWNER_USER) {
        return owner;
    }
    return file ? match(file_rules, COUNT_OF(file_rules), file)
                : match(bare_name_rules, COUNT_OF(bare_name_rules), name);
}

enum owner owner_of_import(const char *name)
{
    enum owner owner = owner_of_function(name, NULL);

    return owner != OWNER_USER ? owner : match(import_rules, COUNT_OF(import_rules), name);
}

bool owner_name_looks_like_cudart(const char *name)
{
    return fnmatch("cuda[A-Z]*", name, 0) == 0;
}
