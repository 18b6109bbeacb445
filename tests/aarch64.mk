# `make test-aarch64`: cross-builds the library and the tool, and runs them under qemu-user.
# It needs Debian's gcc-aarch64-linux-gnu, g++-aarch64-linux-gnu, qemu-user, clang and clang-tidy.

ARM := $(BUILD)/aarch64
ARM_SYSROOT := $(abspath $(BUILD))/aarch64-sysroot
ARM_PROGRAMS_DIR := $(ARM)/programs
ARM_GCC := aarch64-linux-gnu-gcc
ARM_GXX := aarch64-linux-gnu-g++
# As distributions build everything.
ARM_SIGNED := -mbranch-protection=standard
# It signs leaves too, and returns with retaa, which leaves the link register signed.
ARM_ALL_SIGNED := -march=armv8.3-a -mbranch-protection=pac-ret+leaf

.PHONY: aarch64 test-aarch64 lint-aarch64

$(ARM_SYSROOT)/lib/libdw.so: tests/build-arm64-sysroot.sh tests/build-private-apt.sh
	sh $< $(ARM_SYSROOT)
	@touch $@

aarch64: $(ARM_SYSROOT)/lib/libdw.so
	$(MAKE) all BUILD=$(ARM) CC=$(ARM_GCC) CFLAGS="-O2 -Werror $(ARM_SIGNED)" \
	    CPPFLAGS="-isystem $(ARM_SYSROOT)/include" \
	    LDFLAGS="-L$(ARM_SYSROOT)/lib -Wl,-rpath-link,$(ARM_SYSROOT)/lib"

# $(call arm_program,NAME,SOURCES,COMPILER AND FLAGS,LIBRARY THAT IT USES)
define arm_program_rule
ARM_PROGRAMS += $(ARM_PROGRAMS_DIR)/$(1)
$(ARM_PROGRAMS_DIR)/$(1): $(addprefix tests/programs/,$(2)) $(4:%=$(ARM_PROGRAMS_DIR)/lib%.so) \
    $(PROGRAM_HEADERS) tests/aarch64.mk
	@mkdir -p $$(@D)
	@echo "  BUILD $$@"
	@$(firstword $(3)) $(PROGRAM_FLAGS) $(addprefix tests/programs/,$(2)) \
	    $(wordlist 2,$(words $(3)),$(3)) -L$$(@D) $(4:%=-l%) -lm -pthread -o $$@
endef
arm_program = $(eval $(call arm_program_rule,$(1),$(2),$(3),$(4)))
ARM_FRAMES := aarch64/frames.c aarch64/frames.S

$(call arm_program,libwrapped.so,wrap_library.c aarch64/vector_call.S,$(ARM_GCC) $(LIBRARY) \
    $(ARM_ALL_SIGNED) -Xlinker --version-script=tests/programs/wrap_library.map)
$(call arm_program,regions-O0,regions.c,$(ARM_GCC) -O0 -fno-omit-frame-pointer)
$(call arm_program,regions-no-pie,regions.c,$(ARM_GCC) -fno-pie -no-pie)
$(call arm_program,regions-signed,regions.c,$(ARM_GCC) $(ARM_ALL_SIGNED))
$(call arm_program,frames,$(ARM_FRAMES),$(ARM_GCC) -march=armv8.2-a+sve,wrapped)
$(call arm_program,frames-signed,$(ARM_FRAMES),$(ARM_GCC) -march=armv8.3-a+sve \
    -mbranch-protection=pac-ret+leaf+b-key -fno-omit-frame-pointer,wrapped)
$(call arm_program,frames-clang,$(ARM_FRAMES),clang --target=aarch64-linux-gnu \
    -march=armv8.2-a+sve $(ARM_SIGNED),wrapped)
$(call arm_program,walks,hosts/walks.c,$(ARM_GCC) $(ARM_SIGNED))
$(call arm_program,interrupted,hosts/interrupted.c,$(ARM_GCC) $(ARM_SIGNED))
$(call arm_program,directives,directives.c,$(ARM_GCC) $(HOST_ACC))
$(call arm_program,instrumented,wrap_instrumented.cpp,$(ARM_GXX) -finstrument-functions $(ARM_SIGNED))
$(call arm_program,wrap-flow,wrap_flow.cpp,$(ARM_GXX) $(ARM_SIGNED),wrapped)
$(call arm_program,arguments-lazy,aarch64/arguments.c,$(ARM_GCC) -z lazy,wrapped)
$(call arm_program,arguments-no-pie,aarch64/arguments.c,$(ARM_GCC) -fno-pie -no-pie -z now,wrapped)
$(call arm_program,arguments-no-plt,aarch64/arguments.c,$(ARM_GCC) -fPIC -fno-plt,wrapped)
ifdef HAVE_CUDA
$(call arm_program,libcudart.so,aarch64/extents.c,$(ARM_GCC) $(CUDA_CPPFLAGS) $(LIBRARY) -DRUNTIME)
$(call arm_program,extents,aarch64/extents.c,$(ARM_GCC) $(CUDA_CPPFLAGS),cudart)
endif

# `make lint` sees these files as empty.
ARM_TIDIED := $(patsubst %,$(BUILD)/lint-aarch64/%.tidy,$(filter %_aarch64.c,$(PRELOAD_SOURCES)))
$(BUILD)/lint-aarch64/%.tidy: % $(filter %.h,$(ALL_CODE)) .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY  $< for aarch64"
	@clang-tidy --quiet $< -- --target=aarch64-linux-gnu $(TIDY_FLAGS) $(TIDY_FLAGS.c) >$@.log 2>&1 \
	    || { cat $@.log; exit 1; }
	@touch $@

lint-aarch64: $(ARM_TIDIED)

test-aarch64: all aarch64 lint-aarch64 $(ARM_PROGRAMS) $(BUILD)/tests/aarch64/test_aarch64
	@sh tests/run-tests.sh "" $(BUILD)/tests/aarch64/test_aarch64

-include $(BUILD)/tests/aarch64/test_aarch64.d
