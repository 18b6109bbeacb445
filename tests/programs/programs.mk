# The programs that the end-to-end tests profile. A missing one makes its tests skip.

P := $(PROGRAMS_DIR)
PROGRAM_FLAGS := -D_GNU_SOURCE -Iinclude -g -O2 -fomit-frame-pointer
PROGRAM_HEADERS := $(wildcard tests/programs/*.h) include/profshim.h
HOST_ACC := -fopenacc -foffload=disable
# CUDA 13's assembler rejects GCC's default architecture.
OFFLOAD_ACC := -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -no-pie
HAVE_OFFLOAD := $(wildcard $(shell gcc -print-prog-name=accel/nvptx-none/mkoffload))

# $(call program,NAME,SOURCE,COMPILER AND FLAGS,FLAGS AFTER THE SOURCE,OTHER PREREQUISITES)
define program_rule
TEST_PROGRAMS += $(P)/$(1)
$(P)/$(1): tests/programs/$(2) $(PROGRAM_HEADERS) tests/programs/programs.mk $(5)
	@mkdir -p $$(@D)
	@echo "  BUILD $$@"
	@$(3) $$< $(4) -o $$@
endef
program = $(eval $(call program_rule,$(1),$(2),$(3),$(4),$(5)))
c_program = $(call program,$(1),$(2),gcc $(PROGRAM_FLAGS),$(3) -pthread,$(4))
LIBRARY := -shared -fPIC
FROM_HERE := -L$(P) -Xlinker -rpath -Xlinker $(abspath $(P))

$(call c_program,regions-O0,regions.c,-O0 -fno-omit-frame-pointer)
$(call c_program,regions-O2,regions.c)
$(call c_program,regions-no-pie,regions.c,-fno-pie -no-pie -gdwarf-4)
$(call c_program,regions-no-g,regions.c,-g0)
$(call c_program,regions-stripped,regions.c,-s)
$(call c_program,regions-static,regions.c,-static)
$(call c_program,compute-O0,compute.c,-O0)
$(call c_program,compute-O2,compute.c)
$(call c_program,endings,endings.c,-z now)
$(call c_program,host,host.c)
$(call c_program,loader,loader.c)
$(call c_program,parts,parts.c)
$(call c_program,rhythms,rhythms.c)
$(call c_program,sampled,sampled.c)
$(call c_program,waits,waits.c,-lm)
$(call c_program,waits-no-g,waits.c,-g0 -lm)
$(call c_program,own-papi,own_papi.c)
$(call c_program,plugin-one.so,plugin.c,$(LIBRARY))
$(call c_program,plugin-two.so,plugin.c,$(LIBRARY) -DWORKER=work_two)
$(call c_program,fake-pmu.so,fake_pmu.c,$(LIBRARY))
$(call c_program,papi-spy.so,papi_spy.c,$(LIBRARY))
$(call c_program,thread-waves,thread_waves.c)
$(call c_program,libpool.so,thread_pool.c,$(LIBRARY) -DPOOL_LIBRARY)
$(call c_program,pool-user,thread_pool.c,$(FROM_HERE) -lpool,$(P)/libpool.so)
$(call program,classes,classes.cpp,g++ $(PROGRAM_FLAGS),-pthread)
$(call program,classes.so,classes.cpp,g++ $(PROGRAM_FLAGS),-pthread $(LIBRARY))
ifneq ($(shell command -v clang),)
$(call program,regions-clang,regions.c,clang $(PROGRAM_FLAGS),-pthread)
endif

WRAPPED := $(FROM_HERE) -lwrapped -lm -ldl -pthread
wrap_user = $(call program,$(1),$(2),$(3) $(PROGRAM_FLAGS),$(WRAPPED) $(4),$(P)/libwrapped.so)
$(call c_program,libwrapped.so,wrap_library.c,$(LIBRARY) \
    -Xlinker --version-script=tests/programs/wrap_library.map,tests/programs/wrap_library.map)
$(call wrap_user,wrap-lazy,wrap_calls.c,gcc,-z lazy)
$(call wrap_user,wrap-now,wrap_calls.c,gcc,-z now -z relro)
$(call wrap_user,wrap-no-plt,wrap_calls.c,gcc,-fno-plt -z now -z relro)
$(call wrap_user,wrap-no-pie,wrap_calls.c,gcc,-O0 -fno-pie -no-pie)
$(call wrap_user,wrap-gprof,wrap_calls.c,gcc,-pg -fno-omit-frame-pointer)
$(call wrap_user,wrap-flow,wrap_flow.cpp,g++)
$(call wrap_user,wrap-flow-no-plt,wrap_flow.cpp,g++,-O0 -fno-plt -z now)
$(call wrap_user,wrap-flow-libunwind,wrap_flow.cpp,g++,-Xlinker --no-as-needed -lunwind)
ifneq ($(wildcard $(shell gcc -print-file-name=libblas.so)),)
$(call c_program,wrap-blas,wrap_blas.c,-lblas)
$(call c_program,wrap-blas.so,wrap_blas.c,$(LIBRARY) -lblas)
$(call c_program,wrap-blas-no-plt.so,wrap_blas.c,$(LIBRARY) -fno-plt -lblas)
endif
instrumented = $(call program,$(1),wrap_instrumented.cpp,$(2) $(PROGRAM_FLAGS) \
    -finstrument-functions,$(3) -pthread)
$(call instrumented,instrumented-O0,g++,-O0)
$(call instrumented,instrumented-O2,g++)
$(call instrumented,instrumented-no-pie,g++,-fno-pie -no-pie)
$(call instrumented,instrumented-no-g,g++,-g0)
$(call instrumented,instrumented.so,g++,$(LIBRARY))
$(call c_program,libedges.so,instrumented_edges.c,-finstrument-functions $(LIBRARY) -DEDGES_LIBRARY)
$(call c_program,instrumented-edges,instrumented_edges.c,-finstrument-functions -fopenmp \
    $(FROM_HERE) -ledges,$(P)/libedges.so)
ifneq ($(shell command -v clang++),)
$(call wrap_user,wrap-clang-no-plt,wrap_calls.c,clang,-fno-plt)
$(call instrumented,instrumented-clang,clang++)
$(call program,libregcall.so,wrap_regcall.c,clang $(PROGRAM_FLAGS),$(LIBRARY) -DREGCALL_LIBRARY)
$(call program,wrap-regcall,wrap_regcall.c,clang $(PROGRAM_FLAGS),$(FROM_HERE) -lregcall -z now,\
    $(P)/libregcall.so)
endif

$(call c_program,directives-O0,directives.c,$(HOST_ACC) -O0)
$(call c_program,directives-O2,directives.c,$(HOST_ACC))
$(call c_program,directives.so,directives.c,$(HOST_ACC) $(LIBRARY))
$(call c_program,directives-static-gomp,directives.c,$(HOST_ACC) $(shell gcc -print-file-name=libgomp.a))
$(call program,solver-O0,solver.f90,gfortran -g -O0 -J$(P) $(HOST_ACC))
$(call program,solver-O2,solver.f90,gfortran -g -O2 -J$(P) $(HOST_ACC),,| $(P)/solver-O0)
$(call c_program,mappings-O0,mappings.c,$(HOST_ACC) -O0)
$(call c_program,mappings-O2,mappings.c,$(HOST_ACC))
$(call program,fortran-mappings,mappings.f90,gfortran -g -O0 -J$(P) $(HOST_ACC))
$(call c_program,libacchost.so,other_runtime.c,$(LIBRARY) -O0)
$(call c_program,other-runtime,other_runtime_user.c,$(FROM_HERE) -lacchost,$(P)/libacchost.so)
$(call c_program,other-runtime-data,other_runtime_data.c,$(FROM_HERE) -lacchost,$(P)/libacchost.so)
$(call c_program,libothertool.so,other_tool.c,$(LIBRARY))
$(call c_program,other-runtime-and-tool,other_runtime_user.c,$(FROM_HERE) -Xlinker --no-as-needed -lothertool \
    -lacchost,$(P)/libacchost.so $(P)/libothertool.so)
$(call c_program,newer-gcc,newer_gcc.c,$(FROM_HERE) -lgomp -lacchost,$(P)/libacchost.so)
$(call c_program,other-runtime-no-g,other_runtime_user.c,-g0 $(FROM_HERE) -lacchost,$(P)/libacchost.so)

ifdef HAVE_STANDIN
NVCC_FLAGS := -Iinclude --extended-lambda -Xlinker --export-dynamic
STATIC_TWIN := $(STANDIN_DIR)/libcudart_static.a
DRIVER := $(CUDA_CPPFLAGS) -L$(STANDIN_DIR) -lcuda
shared_cuda = $(call program,$(1),kernels.cu,$(2) $(NVCC_FLAGS) -cudart shared $(3))
static_cuda = $(call program,$(1),kernels.cu,$(NVCC) $(NVCC_FLAGS) -cudart none $(2),\
    $(STATIC_TWIN) -ldl -lpthread,$(STATIC_TWIN))

$(call shared_cuda,kernels-O0,$(NVCC),-g -O0)
$(call shared_cuda,kernels-O2,$(NVCC),-g -O2)
$(call shared_cuda,kernels-no-g,$(NVCC),-O2)
$(call shared_cuda,kernels-per-thread,$(NVCC),-g -O2 --default-stream per-thread)
$(call shared_cuda,kernels.so,$(NVCC),-g -O2 -shared -Xcompiler -fPIC)
$(call program,kernels-default,kernels.cu,$(NVCC) $(NVCC_FLAGS))
$(call static_cuda,kernels-static-O0,-g -O0)
$(call static_cuda,kernels-static-O2,-g -O2)
$(call static_cuda,kernels-static-no-g,-O0)
$(call static_cuda,kernels-static-stripped,-O2 -Xlinker -s)
cuda_scenarios = $(call program,$(1),$(2),$(NVCC) $(NVCC_FLAGS) -cudart shared -g -O2)
$(call cuda_scenarios,memory,memory.cu)
$(call cuda_scenarios,findings,findings.cu)
$(call cuda_scenarios,gpu-idle,gpu_idle.cu)
$(call cuda_scenarios,kernel-shapes,kernel_shapes.cu)
$(call cuda_scenarios,phases,phases.cu)
$(call cuda_scenarios,gpu-time,gpu_time.cu)
$(call program,gpu-time-static,gpu_time.cu,$(NVCC) $(NVCC_FLAGS) -cudart none -g -O2,\
    $(STATIC_TWIN) -ldl -lpthread,$(STATIC_TWIN))
$(call program,child-kernels,child_kernels.cu,$(NVCC) -cudart shared -rdc=true,-lcudadevrt -Xlinker -s)
$(call c_program,odd-records,odd_records.c,$(DRIVER) -ldl,| standin)
$(call program,memory-static,memory.cu,$(NVCC) $(NVCC_FLAGS) -cudart none -g -O0,\
    $(STATIC_TWIN) -ldl -lpthread,$(STATIC_TWIN))
$(call c_program,nvtx-ranges,nvtx_ranges.c,$(CUDA_CPPFLAGS) -ldl)
$(call c_program,nvtx-payloads-O0,nvtx_payloads.c,$(CUDA_CPPFLAGS) -O0 -ldl)
$(call c_program,nvtx-payloads-O2,nvtx_payloads.c,$(CUDA_CPPFLAGS) -ldl)
$(call c_program,libcublas.so,driver_calls.c,$(LIBRARY) -DVENDOR_LIBRARY $(DRIVER),| standin)
$(call c_program,driver-calls,driver_calls.c,$(FROM_HERE) -lcublas $(DRIVER),$(P)/libcublas.so)
ifdef CUDA12_HOME
NVCC12 := $(CUDA12_HOME)/bin/nvcc -Wno-deprecated-gpu-targets
$(call program,memory-cuda12,memory.cu,$(NVCC12) $(NVCC_FLAGS) -cudart shared -g -O2)
$(call shared_cuda,kernels-cuda12,$(NVCC12),-g -O2)
$(call shared_cuda,kernels-cuda12.so,$(NVCC12),-g -O2 -shared -Xcompiler -fPIC)
endif
ifneq ($(HAVE_OFFLOAD),)
$(call c_program,directives-offload,directives.c,$(OFFLOAD_ACC))
$(call c_program,omp-target,omp_target.c,$(subst -fopenacc,-fopenmp,$(OFFLOAD_ACC)))
$(call program,scalars-offload,scalars.cpp,g++ -g -O2 $(OFFLOAD_ACC))
$(call c_program,mappings-offload,mappings.c,$(OFFLOAD_ACC))
$(call program,fortran-mappings-offload,mappings.f90,gfortran -g -O2 -J$(P) $(OFFLOAD_ACC),\
    -foffload-options=-lm,| $(P)/fortran-mappings)
$(call program,solver-offload,solver.f90,gfortran -g -O2 -J$(P) $(OFFLOAD_ACC),\
    -foffload-options=-lm,| $(P)/solver-O2)
endif
endif

include tests/programs/lines.mk
include tests/programs/loops.mk
include tests/programs/mappings.mk
include tests/programs/ranks.mk
include $(wildcard tests/programs/hosts/*.mk)
