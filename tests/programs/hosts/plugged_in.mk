# A runtime that only the tests have, calls that nest, and code of several owners.

$(call c_program,libtoy.so,toy/toy.c,$(LIBRARY) -DAS_LIBRARY -lgomp)
$(call c_program,toy,toy/toy.c,$(FROM_HERE) -ltoy -lgomp,$(P)/libtoy.so)
$(call c_program,libhelper.so,libraries.c,$(LIBRARY) -DAS_LIBRARY -lgomp)
$(call c_program,libraries,libraries.c,$(FROM_HERE) -lhelper -lm,$(P)/libhelper.so)
$(call c_program,tasks,tasks.c,-fopenmp -foffload=disable)
ifdef HAVE_STANDIN
$(call c_program,nested-cuda,nested_cuda.c,$(HOST_ACC) -L$(STANDIN_DIR) -l:libcudart.so.13,| standin)
endif

TEST_PROGRAMS += $(P)/with-toy/libprofshim.so
$(P)/with-toy/libprofshim.so: $(SHIM_OBJECTS) $(BUILD)/shim/tests/programs/toy/runtime.c.o
	@mkdir -p $(@D)
	@ln -sf $(abspath $(TOOL)) $(@D)
	@$(call link_shim,$^)

-include $(BUILD)/shim/tests/programs/toy/runtime.c.d
