# The part of `make bench` that times the exit report. Its program takes two minutes to compile.

REPORT_BENCH := $(BUILD)/bench/report
# 40 units of 5 classes of 50 sites.
REPORT_UNITS := 40
REPORT_CLASSES := 5
REPORT_OBJECTS := $(patsubst %,$(REPORT_BENCH)/unit%.o,$(shell seq $(REPORT_UNITS))) \
    $(REPORT_BENCH)/main.o

.PHONY: bench-report
bench: bench-report
bench-report: all $(BUILD)/tests/bench/report $(REPORT_BENCH)/model
	@$(BUILD)/tests/bench/report $(abspath $(SHIM) $(TOOL) $(REPORT_BENCH)/model)

$(REPORT_BENCH)/generate: tests/bench/report_program.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $< -o $@

$(REPORT_BENCH)/unit%.cpp: $(REPORT_BENCH)/generate
	@$< unit $* $(REPORT_CLASSES) > $@

$(REPORT_BENCH)/main.cpp: $(REPORT_BENCH)/generate
	@$< main $(REPORT_UNITS) > $@

.SECONDARY: $(REPORT_OBJECTS:.o=.cpp)
$(REPORT_OBJECTS): %.o: %.cpp include/profshim.h
	@echo "  CXX   $<"
	@$(CXX) -std=c++17 -O2 -g -Iinclude -c $< -o $@

$(REPORT_BENCH)/model: $(REPORT_OBJECTS)
	@$(CXX) $^ -o $@
