# `make test-gpu`, `make gpu-bundle` and `make test-gpu-standin`. Included from the repository root.

GPU_SRC := tests/gpu
GPU_DIR := $(BUILD)/gpu
GPU_BUNDLE := $(BUILD)/profshim-gpu-check
GPU_BINARIES := $(addprefix $(GPU_DIR)/,check describe libprobe.so libclient.so)
GPU_SCRIPTS := $(addprefix $(GPU_SRC)/,run.sh build.sh toolkit.sh)
GPU_PROGRAM_SOURCES := $(wildcard $(GPU_SRC)/programs/*)
GPU_COMMON := $(wildcard $(GPU_SRC)/*/*.h) $(GPU_SRC)/gpu.mk $(BUILD)/configuration
GPU_INJECTED := -shared -fPIC -fvisibility=hidden -z nodelete -z defs -ldl -pthread
# The shim opens it at run time, so ldd does not list it.
GPU_UNWINDER = $(shell $(CC) -print-file-name=libunwind-x86_64.so.8)

.PHONY: test-gpu gpu-bundle test-gpu-standin

# $(call gpu_link,FLAGS)
define gpu_link
@mkdir -p $(@D)
@echo "  BUILD $@"
@$(CC) $(TEST_CFLAGS) -I. $(CUDA_CPPFLAGS) $(filter %.c,$^) $(1) -o $@
endef

$(GPU_DIR)/check: $(wildcard $(GPU_SRC)/check/*.c) $(GPU_COMMON)
	$(call gpu_link,-ljansson -lm)

$(GPU_DIR)/describe: $(addprefix $(GPU_SRC)/probe/,describe.c cupti_library.c) $(GPU_COMMON)
	$(call gpu_link,-ldl)

$(GPU_DIR)/libprobe.so: $(filter-out %/describe.c,$(wildcard $(GPU_SRC)/probe/*.c)) $(GPU_COMMON)
	$(call gpu_link,$(GPU_INJECTED))

$(GPU_DIR)/libclient.so: $(wildcard $(GPU_SRC)/client/*.c) $(GPU_SRC)/probe/cupti_library.c \
    $(GPU_COMMON)
	$(call gpu_link,$(GPU_INJECTED))

$(GPU_BUNDLE).tar.gz: $(SHIM) $(TOOL) $(GPU_BINARIES) $(GPU_SCRIPTS) $(GPU_PROGRAM_SOURCES) \
    $(GPU_SRC)/gather-libraries.sh docs/contributing.md
	@echo "  PACK  $@"
	@rm -rf $(GPU_BUNDLE)
	@sh $(GPU_SRC)/gather-libraries.sh $(GPU_BUNDLE)/lib $(SHIM) $(TOOL) $(GPU_BINARIES) \
	    $(GPU_UNWINDER)
	@cp $(GPU_UNWINDER) $(GPU_BUNDLE)/lib
	@cp -R $(SHIM) $(TOOL) $(GPU_BINARIES) $(GPU_SCRIPTS) $(GPU_SRC)/programs LICENSE \
	    docs/contributing.md $(GPU_BUNDLE)
	@tar -czf $@ -C $(BUILD) $(notdir $(GPU_BUNDLE))

ifdef HAVE_CUDA
gpu-bundle: $(GPU_BUNDLE).tar.gz
else
gpu-bundle:
	@echo "This needs the CUDA toolkit with CUPTI, which is not in $(CUDA_HOME)."; exit 1
endif

test-gpu: gpu-bundle
	@rm -rf $(GPU_DIR)/results
	@CUDA_HOME=$(CUDA_HOME) sh $(GPU_BUNDLE)/run.sh $(GPU_DIR)/results

$(GPU_DIR)/standin/twins.o: $(GPU_SRC)/standin/twins.c $(GPU_COMMON)
	$(call gpu_link,-c -fPIC)

$(GPU_DIR)/standin/libcublas.so.13: $(GPU_SRC)/standin/cublas.c $(GPU_COMMON) | standin
	$(call gpu_link,-shared -fPIC -Xlinker -soname=$(@F) -L$(STANDIN_DIR) -lcuda)

$(GPU_DIR)/standin/python: $(GPU_SRC)/standin/python.c $(GPU_COMMON) | standin
	$(call gpu_link,$(STANDIN_DIR)/libcupti.so.13 -L$(STANDIN_DIR) -lcuda -ldl)

test-gpu-standin: gpu-bundle standin $(addprefix $(GPU_DIR)/standin/,twins.o libcublas.so.13 python)
	@CUDA_HOME=$(CUDA_HOME) sh $(GPU_SRC)/standin/rehearse.sh $(abspath $(BUILD))
