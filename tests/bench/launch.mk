# The part of `make bench` that measures a kernel launch on the stand-in, beside a bare CUPTI client.

ifdef HAVE_STANDIN
LAUNCH_BENCH := $(BUILD)/bench/launch
LAUNCH_LOOPS := $(addprefix $(LAUNCH_BENCH)/,static-cudart shared-cudart)
LAUNCH_FLAGS.static := -cudart none $(STANDIN_DIR)/libcudart_static.a -ldl -lpthread
LAUNCH_FLAGS.shared := -cudart shared

$(LAUNCH_LOOPS): $(LAUNCH_BENCH)/%-cudart: tests/bench/launch_loop.cu $(STANDIN_LIBS)
	@mkdir -p $(@D)
	@$(NVCC) -g -O2 $< $(LAUNCH_FLAGS.$*) -o $@

.PHONY: bench-launch
bench: bench-launch
bench-launch: all $(BUILD)/gpu/libclient.so $(BUILD)/tests/bench/launch $(LAUNCH_LOOPS)
	@LD_LIBRARY_PATH=$(STANDIN_DIR) PROFSHIM_OUTPUT=$(LAUNCH_BENCH)/profile.json \
	    PROFSHIM_REPORT=$(LAUNCH_BENCH)/report.txt $(BUILD)/tests/bench/launch \
	    $(abspath $(SHIM) $(BUILD)/gpu/libclient.so $(LAUNCH_LOOPS))
endif
