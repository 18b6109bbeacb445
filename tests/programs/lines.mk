# Lines with known times. The second file is the first again, with a macro defined.

$(P)/lines_other.c: tests/programs/lines.mk
	@mkdir -p $(@D)
	@printf '#define OTHER_FILE\n#include "tests/programs/lines.c"\n' > $@
lines = $(call program,$(1),lines.c,$(2) $(PROGRAM_FLAGS) -I.,$(P)/lines_other.c,$(P)/lines_other.c)

$(call lines,lines-gcc,gcc)
$(call lines,lines-gcc-lto,gcc -flto -finline-limit=1000)
$(call program,lines-fortran,lines.f90,gfortran -g -O3 -flto -cpp -ffree-line-length-none \
    --param=early-inlining-insns=200)
ifneq ($(shell command -v clang),)
$(call lines,lines-clang-lto,clang -flto)
endif
