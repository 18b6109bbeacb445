# The part of `make bench` that measures the library beside uftrace, heaptrack, perf and gperftools.

PEERS := $(BUILD)/bench/peers
WORKLOAD_CC := $(CC) $(TEST_CFLAGS) -Iinclude

# -O2 leaves frame pointers out; with -mfentry it still does under -pg.
TINY_FLAGS.region := -DTINY_REGION
TINY_FLAGS.allocation := -DTINY_ALLOCATION
TINY_FLAGS.fentry := -pg -mfentry
WORKLOADS := $(addprefix $(PEERS)/,plain region allocation fentry library)

$(PEERS)/libtiny.so: tests/bench/tiny.c
	@mkdir -p $(@D)
	@$(WORKLOAD_CC) -shared -fPIC $< -o $@

$(PEERS)/library: tests/bench/workload.c $(PEERS)/libtiny.so
	@$(WORKLOAD_CC) $< -L$(@D) -ltiny -Wl,-rpath,'$$ORIGIN' -pthread -o $@

$(filter-out %/library,$(WORKLOADS)): $(PEERS)/%: tests/bench/workload.c tests/bench/tiny.c include/profshim.h
	@mkdir -p $(@D)
	@$(WORKLOAD_CC) $(TINY_FLAGS.$*) -c tests/bench/tiny.c -o $@.o
	@$(WORKLOAD_CC) $< $@.o -pthread -o $@

.PHONY: bench-peers
bench: bench-peers
bench-peers: all $(WORKLOADS) $(BUILD)/tests/bench/peers
	@sh tools/install-dependencies.sh uftrace heaptrack linux-perf libgoogle-perftools4
	@$(BUILD)/tests/bench/peers $(abspath $(SHIM) $(TOOL) $(PEERS))
