# Programs whose callers or names are hard to find.

$(call c_program,walks,hosts/walks.c)
$(call c_program,like-go,hosts/like_go.c,-g0)
$(call program,namesakes.o,hosts/namesakes.cpp,g++ $(PROGRAM_FLAGS) -g0 -c -DOTHER_FILE \
    -Itests/programs/hosts -x c++ - <)
$(call program,namesakes,hosts/namesakes.cpp,g++ $(PROGRAM_FLAGS) -g0,$(P)/namesakes.o,$(P)/namesakes.o)
ifneq ($(shell command -v ld.gold),)
$(call program,namesakes-folded,hosts/namesakes.cpp,g++ $(PROGRAM_FLAGS) -fno-ipa-icf -ffunction-sections,\
    $(P)/namesakes.o -fuse-ld=gold -Xlinker --icf=all,$(P)/namesakes.o)
endif

# $(call vanishing,NAME,FLAGS): two builds of a program, and two of a library.
vanishing = $(foreach build,first second,\
    $(call c_program,$(1)-$(build),hosts/vanishing.c,-DWORKER=$(build)_build $(2)) \
    $(call c_program,$(1)-$(build).so,hosts/vanishing.c,-DWORKER=$(build)_build $(2) $(LIBRARY) -DAS_LIBRARY))
$(call vanishing,vanishing,-Xlinker --build-id)
$(call vanishing,vanishing-no-id,-Xlinker --build-id=none)
$(call c_program,vanishing-large.so,hosts/vanishing.c,$(LIBRARY) -DAS_LIBRARY -DBALLAST_MIB=4)
