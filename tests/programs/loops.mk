# One set of loops, from several compilers and for two processors.

LOOP_KERNELS := tests/programs/loop_kernels.c
loops = $(call program,$(1),loops.c,$(2) $(PROGRAM_FLAGS) $(3),$(LOOP_KERNELS) -lm -pthread,$(LOOP_KERNELS))
loop_kernels = $(call program,loop-kernels-$(1).so,loop_kernels.c,$(2) -shared -fPIC -nostdlib)
# All that the findings advise.
MENDED_LOOPS := -DMENDED -O3 -march=native -ffast-math -fopenmp-simd

$(call loops,loops-O0,gcc,-O0)
$(call loops,loops-O2,gcc)
$(call loops,loops-O3,gcc,-O3)
$(call loops,loops-no-g,gcc,-g0)
$(call loops,loops-mended,gcc,$(MENDED_LOOPS))
$(call program,loops-fortran,loops.f90,gfortran -g -cpp -O2 -fopenmp)
$(call program,loops-fortran-mended,loops.f90,gfortran -g -cpp -fopenmp $(MENDED_LOOPS))
$(call loop_kernels,O0,gcc -O0)
$(call loop_kernels,O2,gcc -O2)
$(call loop_kernels,unrolled,gcc -O2 -funroll-loops)
ifeq ($(shell uname -m),x86_64)
$(call loop_kernels,avx,gcc -O2 -march=haswell)
endif
ifneq ($(shell command -v clang),)
$(call loops,loops-clang,clang)
$(call loop_kernels,clang,clang -O2 -fno-vectorize -fno-slp-vectorize)
$(call loop_kernels,clang-O0,clang -O0)
endif
ifneq ($(shell command -v aarch64-linux-gnu-gcc),)
$(call loop_kernels,aarch64,aarch64-linux-gnu-gcc -O2)
$(call loop_kernels,aarch64-O0,aarch64-linux-gnu-gcc -O0)
$(call loop_kernels,aarch64-O3,aarch64-linux-gnu-gcc -O3 -ffast-math)
$(call loop_kernels,aarch64-sve,aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve)
$(call loop_kernels,aarch64-clang,clang --target=aarch64-linux-gnu -O2 -fno-vectorize \
    -fno-slp-vectorize)
endif
