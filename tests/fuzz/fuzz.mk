# `make fuzz`: a short, repeatable run of each libFuzzer target. FUZZ_RUNS and FUZZ_SEED change it.

FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_RUNS ?= 3000
FUZZ_SEED ?= 1
FUZZ_FLAGS := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_OBJECTS := $(patsubst %,$(FUZZ_BUILD)/objects/%.o,\
    $(filter-out tools/main.c,$(TOOL_SOURCES)) tests/fuzz/fuzzing.c)

.PHONY: fuzz
.SECONDARY: $(FUZZ_OBJECTS) $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz_%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_BUILD)/objects/%.o: % $(BUILD)/configuration
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@clang $(SOURCE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ_BUILD)/fuzz_%: tests/fuzz/fuzz_%.c $(FUZZ_OBJECTS)
	@echo "  BUILD $@"
	@clang $(SOURCE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

fuzz-%: $(FUZZ_BUILD)/fuzz_% FORCE
	@sh tests/fuzz/run.sh $< $* $(FUZZ_RUNS) $(FUZZ_SEED)

-include $(FUZZ_OBJECTS:.o=.d)
