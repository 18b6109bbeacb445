# Programs that load and unload libraries, and bring their own allocator, sanitizer or CUPTI.

loading_plugin = $(call c_program,$(1),hosts/loading_plugin.c,$(LIBRARY) $(2))
# $(call origin_flags,enable for RUNPATH or disable for RPATH,FOLDER)
origin_flags = -Xlinker --$(1)-new-dtags -Xlinker -rpath -Xlinker '$$$$ORIGIN/$(2)'

$(call c_program,loading,hosts/loading.c)
$(call loading_plugin,loading-one.so)
$(call loading_plugin,loading-two.so,-DWORKER=work_two)
$(call loading_plugin,loading-one-no-id.so,-Xlinker --build-id=none)
$(call loading_plugin,loading-two-no-id.so,-Xlinker --build-id=none -DWORKER=work_two)
$(call c_program,loading-runpath,hosts/loading.c,$(call origin_flags,enable,loading-outer))
$(call c_program,loading-rpath,hosts/loading.c,$(call origin_flags,disable,loading-outer))
$(call loading_plugin,loading-outer/libouter.so,$(call origin_flags,enable,inner))
$(call loading_plugin,loading-outer/inner/libinner.so,-DWORKER=work_two)
$(call c_program,loading-acc.so,hosts/loading_runtime.c,$(LIBRARY) $(HOST_ACC))
$(call program,cancelling.so,hosts/cancelling.cpp,g++ $(PROGRAM_FLAGS),-pthread $(LIBRARY))

$(call c_program,allocating,hosts/allocating.c)
$(call c_program,allocating-asan,hosts/allocating.c,-fsanitize=address)
$(call c_program,allocating-tsan,hosts/allocating.c,-fsanitize=thread)
ifneq ($(wildcard $(shell clang --print-runtime-dir 2>/dev/null)/libclang_rt.msan*),)
clang_sanitized = $(call program,$(1),hosts/allocating.c,clang $(PROGRAM_FLAGS),-fsanitize=$(2))
$(call clang_sanitized,allocating-clang-tsan,thread)
$(call clang_sanitized,allocating-clang-msan,memory)
endif
ifneq ($(wildcard $(shell gcc -print-file-name=libjemalloc.so.2)),)
$(call c_program,allocating-jemalloc,hosts/allocating.c,-l:libjemalloc.so.2)
endif
ifneq ($(wildcard $(shell gcc -print-file-name=libtcmalloc_minimal.so.4)),)
$(call c_program,allocating-tcmalloc,hosts/allocating.c,-l:libtcmalloc_minimal.so.4)
endif

ifdef HAVE_STANDIN
WITH_CUDART := $(CUDA_CPPFLAGS) -L$(STANDIN_DIR) -l:libcudart.so.13
$(call c_program,loading-cuda.so,hosts/loading_runtime.c,$(LIBRARY) -DUSES_CUDA $(WITH_CUDART),| standin)
odd_runtime = $(call c_program,libcudart-$(1).so,hosts/odd_runtime.c,$(LIBRARY) $(2))
$(call odd_runtime,chosen,-DCHOSEN_AT_LOADING)
$(call odd_runtime,versioned,-DVERSIONED -Xlinker --version-script=tests/programs/hosts/odd_runtime.map)
$(call odd_runtime,old-hash,-Xlinker --hash-style=sysv)
WITH_CUPTI := -L$(STANDIN_DIR) -l:libcupti.so.13 -Xlinker -rpath-link=$(STANDIN_DIR)
$(call c_program,own-cupti,hosts/own_cupti.c,$(WITH_CUDART) $(WITH_CUPTI),| standin)
$(call c_program,own-cupti-static,hosts/own_cupti.c,$(CUDA_CPPFLAGS) \
    $(STANDIN_DIR)/libcudart_static.a $(WITH_CUPTI) -ldl,| standin)
endif
