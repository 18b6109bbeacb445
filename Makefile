# `make` builds the library and the tool; docs/quick-start.md and contributing.md have the rest.

BUILD ?= build
CFLAGS ?= -O2 -g
# Added to the tool and the unit tests only: a sanitized library cannot be preloaded.
SANITIZE ?=

# $(call quoted,TEXT) is one word for the shell.
quoted = '$(subst ','\'',$(1))'

# `make install` keeps the last build's choices, unless its command line makes others. Under sudo
# the environment is another, and would quietly give a build without CUDA.
CHOICES := CC CPPFLAGS CFLAGS LDFLAGS SANITIZE CUDA_HOME
last_built_with = $(shell sed -n 's/^$(1)=//p' $(BUILD)/configuration 2>/dev/null)
KEEPS_CHOICES := $(and $(filter install,$(MAKECMDGOALS)),$(call last_built_with,CC))
$(foreach name,$(if $(KEEPS_CHOICES),$(CHOICES)),$(eval $(name) := $$(call last_built_with,$(name))))

NVCC_ON_PATH := $(realpath $(shell command -v nvcc))
CUDA_HOME ?= $(or $(NVCC_ON_PATH:/bin/nvcc=),/usr/local/cuda)
CUDA_INCLUDES := $(wildcard $(CUDA_HOME)/include $(CUDA_HOME)/targets/*-linux/include \
                            $(CUDA_HOME)/extras/CUPTI/include)
HAVE_CUDA := $(and $(wildcard $(CUDA_INCLUDES:=/cuda.h)),\
                   $(wildcard $(CUDA_INCLUDES:=/cupti_activity.h)),yes)
# Naming /usr/include again would upset the compiler's own search order.
CUDA_CPPFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDES))) \
                 -idirafter include/cupti_as_c
NVCC ?= $(CUDA_HOME)/bin/nvcc

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -I. $(CUDA_CPPFLAGS) $(CPPFLAGS)

SHIM := $(BUILD)/libprofshim.so
TOOL := $(BUILD)/profshim

PRELOAD_SOURCES := $(sort $(shell find preload -name '*.[cS]'))
CUDA_LEFT_OUT := preload/runtimes/cuda/left_out.c
CUDA_SOURCES := $(filter-out $(CUDA_LEFT_OUT),$(filter preload/runtimes/cuda/%,$(PRELOAD_SOURCES)))
SHIM_SOURCES := $(filter-out $(if $(HAVE_CUDA),$(CUDA_LEFT_OUT),$(CUDA_SOURCES)),$(PRELOAD_SOURCES))
EMBEDDED_FILES := $(sort $(wildcard catalog/*/*.json $(addprefix tools/html/*.,html css js)))
EMBEDDED_SOURCE := $(BUILD)/generated/embedded_files.c
# The tool asks the shim's own code what can be counted, so that the two cannot disagree.
TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c tools/*/*/*.c preload/counters/*.c preload/gpu/*.c \
                           preload/support/*.[cS]) preload/runtimes/cuda/metrics/host.c $(EMBEDDED_SOURCE)
TOOL_LIBS := -lcapstone -ldw -lelf -linih -ljansson -lsqlite3 -lutf8proc -lz -lstdc++ -lm -ldl -pthread

SHIM_OBJECTS := $(SHIM_SOURCES:%=$(BUILD)/shim/%.o)
TOOL_OBJECTS := $(TOOL_SOURCES:%=$(BUILD)/tool/%.o)

.PHONY: all clean deps FORCE
.DELETE_ON_ERROR:

all: $(SHIM) $(TOOL)
ifndef HAVE_CUDA
	@echo "No CUDA toolkit with CUPTI in $(CUDA_HOME): built without CUDA calls and GPU time."
	@echo "CPU sampling, events, regions and OpenACC calls work. To add CUDA: make CUDA_HOME=..."
endif

# Rebuilds everything when the compiler, the flags or the toolkit change.
CONFIGURATION := $(foreach name,$(CHOICES) SOURCE_FLAGS HAVE_CUDA,$(call quoted,$(name)=$($(name))))
$(BUILD)/configuration: FORCE | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@printf '%s\n' $(CONFIGURATION) | cmp -s - $@ || printf '%s\n' $(CONFIGURATION) > $@

$(BUILD)/shim/%.o: % $(BUILD)/configuration
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/tool/%.o: % $(BUILD)/configuration
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

# The folders' times tell when a file was removed.
$(EMBEDDED_SOURCE): tools/catalog/embed.sh $(EMBEDDED_FILES) $(sort $(dir $(EMBEDDED_FILES)))
	@mkdir -p $(@D)
	@sh $< $(EMBEDDED_FILES) > $@

# now: lazy binding must not run inside a signal handler. nodelete: exit handlers point into it.
link_shim = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,now,-z,nodelete,-z,defs,--as-needed \
    -Wl,--version-script=preload/hidden.map $(1) -ldl -lrt -pthread -o $@

$(SHIM): $(SHIM_OBJECTS) preload/hidden.map
	@echo "  LINK  $@"
	@$(call link_shim,$(SHIM_OBJECTS))

$(TOOL): $(TOOL_OBJECTS)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZE) $^ $(TOOL_LIBS) -o $@

deps:
	@sh tools/install-dependencies.sh

clean:
	rm -rf $(BUILD)

include tools/install/install.mk
-include docs/examples/examples.mk
-include tests/tests.mk
-include tests/gpu/gpu.mk
-include tests/install/install.mk
-include $(SHIM_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d)
