# The programs of test_ranks.c and test_plain_names.c.

$(call c_program,named-regions,named_regions.c)
ifneq ($(shell command -v mpicc),)
$(call program,ranks,ranks.c,mpicc $(PROGRAM_FLAGS))
$(BUILD)/lint/tests/programs/ranks.c.tidy: TIDY_FLAGS += \
    $(addprefix -isystem ,$(shell mpicc --showme:incdirs))
else
NEEDS_MPI := tests/programs/ranks.c
endif
