# `make test-threads`: the recorder, driven from several threads under ThreadSanitizer.

THREADS_BUILD := $(BUILD)/threads
# GCC warns of each fence, which the sanitizer ignores; that can only add reports.
THREADS_FLAGS := -g -O1 -fsanitize=thread -w
# Of what is intercepted, only what ThreadSanitizer can have in front of it.
THREADS_SOURCES := tests/threads/threaded_recorder.c \
    $(addprefix preload/,regions/header_api.c process/thread_creation.c process/unloading.c) \
    $(filter-out $(addprefix preload/,intercept/% process/% regions/% runtimes/%),$(SHIM_SOURCES))
THREADS_OBJECTS := $(THREADS_SOURCES:%=$(THREADS_BUILD)/%.o)
THREADS_TEST := $(BUILD)/tests/threads/test_threads

.PHONY: test-threads

$(THREADS_BUILD)/%.o: % $(BUILD)/configuration
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(SOURCE_FLAGS) -Iinclude $(THREADS_FLAGS) -fPIC -MMD -MP -c $< -o $@

$(THREADS_BUILD)/threaded-recorder: $(THREADS_OBJECTS)
	@echo "  LINK  $@"
	@$(CC) $(THREADS_FLAGS) -rdynamic -Wl,--wrap=munmap,--wrap=mremap,--wrap=syscall $^ -ldl -lrt -pthread -o $@

test-threads: all $(THREADS_BUILD)/threaded-recorder $(THREADS_TEST) \
    $(addprefix $(PROGRAMS_DIR)/,loading-one.so loading-two.so fake-pmu.so)
	@$(THREADS_TEST)

-include $(THREADS_OBJECTS:.o=.d) $(THREADS_TEST).d
