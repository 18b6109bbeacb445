# Programs that look for runtimes, and reach them in every way that the loader offers.

$(call c_program,optional-runtimes,hosts/optional_runtimes.c)
$(call c_program,optional-runtimes-gprof,hosts/optional_runtimes.c,-pg -fno-omit-frame-pointer)
$(call c_program,optional-runtimes-asan,hosts/optional_runtimes.c,-fsanitize=address)
$(call c_program,no-runtime.so,hosts/no_runtime.c,$(LIBRARY))

# $(call runtime_calls,NAME,FUNCTION,LIBRARY,PREREQUISITES)
runtime_caller = $(call c_program,$(1),hosts/runtime_calls.c,-fno-ipa-icf -DFREE=$(2) \
    -DRUNTIME='"$(3)"' $(STANDIN_DIR:%=-L%) -l:$(3) $(5),$(4))
runtime_calls = \
    $(call runtime_caller,calls-$(1)-lazy,$(2),$(3),$(4),-z lazy) \
    $(call runtime_caller,calls-$(1)-no-plt,$(2),$(3),$(4),-z now -fno-plt) \
    $(call runtime_caller,calls-$(1)-no-pie,$(2),$(3),$(4),-fno-pie -no-pie) \
    $(call runtime_caller,calls-$(1).so,$(2),$(3),$(4),$(LIBRARY))

$(call runtime_calls,gomp,acc_free,libgomp.so.1)
ifdef HAVE_STANDIN
$(call runtime_calls,cudart,cudaFree,libcudart.so.13,| standin)
$(call runtime_calls,driver,cuMemFreeHost,libcuda.so.1,| standin)
endif
