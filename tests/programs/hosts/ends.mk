# Programs that end, have children and get killed in every way.

$(call c_program,ends,hosts/ends.c)
$(call c_program,children,hosts/children.c)
$(call c_program,killed,hosts/killed.c)

# $(call outside_main,NAME,FLAGS,OTHER PREREQUISITES): a program and a library from one source.
outside_main = $(call c_program,lib$(1).so,hosts/outside_main.c,$(LIBRARY) -DAS_LIBRARY $(2),$(3)) \
    $(call c_program,$(1),hosts/outside_main.c,$(FROM_HERE) -l$(1) $(2),$(P)/lib$(1).so)
$(call outside_main,outside-main,$(HOST_ACC))
ifdef HAVE_STANDIN
$(call outside_main,outside-main-cuda,-DWITH_CUDA $(CUDA_CPPFLAGS) $(STANDIN_DIR)/libcudart.so.13 \
    -Xlinker -rpath-link=$(STANDIN_DIR),| standin)
endif

# The system's Python, whatever comes first on the path.
PYTHON_INCLUDES := $(shell /usr/bin/python3-config --includes 2>/dev/null)
ifneq ($(PYTHON_INCLUDES),)
$(call program,extension.so,hosts/extension.cpp,g++ $(PROGRAM_FLAGS) $(PYTHON_INCLUDES),\
    $(LIBRARY) -pthread)
TEST_PROGRAMS += $(P)/extension_user.py
$(P)/extension_user.py: tests/programs/hosts/extension_user.py $(P)/extension.so
	@cp $< $@
$(BUILD)/lint/tests/programs/hosts/extension.cpp.tidy: TIDY_FLAGS += $(PYTHON_INCLUDES:-I%=-isystem %)
else
NEEDS_PYTHON := tests/programs/hosts/extension.cpp
endif
