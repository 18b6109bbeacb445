# `make test`, `make sanitize`, `make lint` and `make bench`. Included from the repository root.

TEST_CFLAGS := -std=c11 -D_GNU_SOURCE -O2 -g -Wall -Wextra
# The sanitized build borrows the plain one's programs and stand-ins.
PLAIN_BUILD ?= $(BUILD)
PROGRAMS_DIR := $(PLAIN_BUILD)/tests/programs

# The stand-ins are written against CUDA 13's headers.
CUDA_MAJOR := $(if $(HAVE_CUDA),$(shell sed -n 's/^.define CUDA_VERSION \(..\).*/\1/p' \
    $(firstword $(wildcard $(CUDA_INCLUDES:=/cuda.h)))))
HAVE_STANDIN := $(and $(filter 13,$(CUDA_MAJOR)),$(wildcard $(NVCC)))

.PHONY: test sanitize standin bench

ifneq ($(PLAIN_BUILD),$(BUILD))
else ifdef HAVE_STANDIN
include tests/standin/standin.mk
include tests/programs/programs.mk
include tests/programs/metrics.mk
else
include tests/programs/programs.mk
standin:
	@echo "The stand-ins need the CUDA 13 toolkit, which is not in $(CUDA_HOME)."; exit 1
endif

TEST_DEFINES := -DBUILD_FOLDER='"$(BUILD)"' -DPROGRAMS_FOLDER='"$(abspath $(PROGRAMS_DIR))"' \
    -DPLAIN_TOOL='"$(abspath $(PLAIN_BUILD)/profshim)"' -DSTANDIN_FOLDER='"$(abspath $(PLAIN_BUILD)/standin)"'
CUDA_UNITS := $(wildcard tests/unit/test_cuda_*.c)
TEST_SOURCES := $(filter-out tests/unit/test_standin.c $(if $(HAVE_STANDIN),,$(CUDA_UNITS)),\
    $(wildcard tests/unit/*.c)) $(wildcard tests/e2e/*.c)
ALL_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%) \
    $(if $(and $(HAVE_STANDIN),$(CUDA12_HOME)),$(CUDA_UNITS:%.c=$(BUILD)/%_12))
SAMPLE_TESTS := $(filter $(BUILD)/tests/e2e/test_samples_% %/test_cuda_replay %/test_cuda_replay_12,\
    $(ALL_TESTS))
STANDIN_TEST := $(if $(STANDIN_LIBS),$(BUILD)/tests/unit/test_standin)
# A sanitized run of these would only repeat the plain one: their subject is the preloaded library,
# or they need the plain tool.
PLAIN_ONLY := $(addprefix %/test_,$(addprefix harm_,descriptors loading real_programs runtimes \
    samples signals stacks surroundings) sample_truth wrap_flow gpu_metric_list out_of_memory)
TESTS := $(filter-out $(if $(SAMPLES),,$(SAMPLE_TESTS)) $(if $(SANITIZE),$(PLAIN_ONLY)),\
    $(ALL_TESTS)) $(STANDIN_TEST)
# These start first, so that no CPU is idle while the last program ends.
LONGEST := $(addprefix %/test_,docs file_formats suite_failures harm_loading)
# These judge samples and turns that come at the kernel's tick, which a thread that shares its CPU
# can miss.
UNCROWDED := $(addprefix %/test_,event_sets groups hardware metrics process sample_truth sampling \
    line_truth scalar_loops)

# An archive, so that a test gets only what it uses, and nothing that would intercept its own calls.
UNIT_SOURCES := $(sort $(filter-out tools/main.c,$(TOOL_SOURCES)) tests/support/harness.c \
    $(filter-out preload/process/% preload/regions/% %/loading.c,$(SHIM_SOURCES)))
UNIT_OBJECTS := $(UNIT_SOURCES:%=$(BUILD)/tool/%.o)
UNITS := $(BUILD)/tests/libunits.a

$(BUILD)/tool/tests/%: SOURCE_FLAGS += $(TEST_DEFINES)
$(UNITS): $(UNIT_OBJECTS)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

# $(call link_test,CUDA'S INCLUDE FLAGS,CUDA'S LIBRARY FOLDER)
define link_test
@mkdir -p $(@D)
@echo "  BUILD $@"
@$(CC) $(TEST_CFLAGS) -I. $(1) -DCUDA_LIBRARIES='"$(2)"' $(SANITIZE) -MMD -MP $< $(UNITS) \
    -lcmocka $(TOOL_LIBS) -o $@
endef

# They only wait for other programs, and compile four times as fast so.
$(BUILD)/tests/e2e/%: private TEST_CFLAGS += -O0

$(BUILD)/tests/%: tests/%.c $(UNITS)
	$(call link_test,$(CUDA_CPPFLAGS),$(CUDA_HOME)/lib64)

CUDA12_TARGET := $(CUDA12_HOME)/targets/x86_64-linux
$(BUILD)/tests/%_12: tests/%.c $(UNITS)
	$(call link_test,-isystem $(CUDA12_TARGET)/include,$(CUDA12_TARGET)/lib)

test: all $(TESTS) $(TEST_PROGRAMS) $(STANDIN_LIBS)
	@REAL_CUDA_LIBRARIES=$(CUDA_HOME)/lib64 UNCROWDED="$(filter $(UNCROWDED),$(TESTS))" \
	    sh tests/run-tests.sh $(PLAIN_BUILD)/standin $(filter $(LONGEST),$(TESTS)) \
	    $(filter-out $(LONGEST) $(UNCROWDED),$(TESTS))

# Tests start the tool thousands of times. It starts a third sooner at a fixed address and with the
# sanitizers linked in, as clang has them anyway.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all \
    $(if $(findstring clang,$(CC)),,-static-libasan -static-libubsan)
SANITIZED := $(BUILD)/sanitized

# The unit tests, and the tool as the end-to-end tests drive it, under ASan and UBSan. The library
# runs the tool that is beside it, so the plain one is copied there.
sanitize: all $(TEST_PROGRAMS) $(STANDIN_LIBS)
	@install -D -t $(SANITIZED) $(SHIM)
	$(MAKE) test --old-file=$(SANITIZED)/$(notdir $(SHIM)) BUILD=$(SANITIZED) PLAIN_BUILD=$(BUILD) \
	    CFLAGS="-O1 -g1" LDFLAGS=-no-pie SANITIZE="$(SANITIZERS)"

$(BUILD)/bench/overhead: tests/bench/overhead.c include/profshim.h $(BUILD)/configuration
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -fomit-frame-pointer -Iinclude $< -ldl -pthread -o $@

PAGING_BENCH := $(if $(HAVE_CUDA),$(BUILD)/tests/bench/paging)

bench: all $(BUILD)/bench/overhead $(PAGING_BENCH)
	@$(BUILD)/bench/overhead $(abspath $(SHIM))
	@$(PAGING_BENCH)

include tests/fuzz/fuzz.mk
include tests/bench/cray.mk
include tests/bench/html.mk
include tests/bench/mappings.mk
include tests/bench/launch.mk
include tests/bench/merge.mk
include tests/bench/peers.mk
include tests/bench/report.mk
include tests/threads.mk
include tests/lint.mk
include tests/aarch64.mk
include tests/pmu/pmu.mk
include tests/papi/papi.mk
-include $(UNIT_OBJECTS:.o=.d) $(TESTS:=.d)
