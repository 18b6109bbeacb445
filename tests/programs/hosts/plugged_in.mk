# A runtime and an interpreter that only the tests have, calls that nest, and code of several owners.

$(call c_program,libtoy.so,toy/toy.c,$(LIBRARY) -DAS_LIBRARY -lgomp)
$(call c_program,toy,toy/toy.c,$(FROM_HERE) -ltoy -lgomp,$(P)/libtoy.so)
$(call c_program,toy-interpreter,toy/interpreter.c,$(FROM_HERE) -ltoy -rdynamic,\
    $(P)/libtoy.so tests/programs/toy/interpreter.h)
$(call c_program,libhelper.so,libraries.c,$(LIBRARY) -DAS_LIBRARY -lgomp)
$(call c_program,libraries,libraries.c,$(FROM_HERE) -lhelper -lm,$(P)/libhelper.so)
$(call c_program,tasks,tasks.c,-fopenmp -foffload=disable)
ifdef HAVE_STANDIN
$(call c_program,nested-cuda,nested_cuda.c,$(HOST_ACC) -L$(STANDIN_DIR) -l:libcudart.so.13,| standin)
endif

TOY_OBJECTS := $(patsubst %,$(BUILD)/shim/tests/programs/toy/%.c.o,runtime frame_source)
TEST_PROGRAMS += $(P)/with-toy/libprofshim.so
$(P)/with-toy/libprofshim.so: $(SHIM_OBJECTS) $(TOY_OBJECTS)
	@mkdir -p $(@D)
	@ln -sf $(abspath $(TOOL)) $(@D)
	@$(call link_shim,$^)

-include $(TOY_OBJECTS:.o=.d)
