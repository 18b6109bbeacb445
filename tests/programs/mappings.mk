# The programs of test_declared.c and test_many_mappings.c.

$(call c_program,many-mappings,many_mappings.c,$(HOST_ACC))
$(call c_program,declared,declared.c,$(HOST_ACC))
$(call c_program,libdeclared.so,declared.c,$(HOST_ACC) $(LIBRARY) -s)
$(call program,fortran-declared,declared.f90,gfortran -g -O2 -J$(P) $(HOST_ACC))
ifneq ($(and $(HAVE_STANDIN),$(HAVE_OFFLOAD)),)
$(call c_program,declared-offload,declared.c,$(OFFLOAD_ACC))
$(call program,fortran-declared-offload,declared.f90,gfortran -g -O2 -J$(P) $(OFFLOAD_ACC),\
    -foffload-options=-lm,| $(P)/fortran-declared)
endif
$(BUILD)/lint/tests/programs/declared.c.tidy $(BUILD)/lint/tests/programs/many_mappings.c.tidy: TIDY_FLAGS += \
    -idirafter $(shell gcc -print-file-name=include)
