# Programs whose callers or names are hard to find.

$(call c_program,walks,hosts/walks.c)
$(call c_program,like-go,hosts/like_go.c,-g0)
$(call program,namesakes.o,hosts/namesakes.cpp,g++ $(PROGRAM_FLAGS) -g0 -c -DOTHER_FILE \
    -Itests/programs/hosts -x c++ - <)
$(call program,namesakes,hosts/namesakes.cpp,g++ $(PROGRAM_FLAGS) -g0,$(P)/namesakes.o,$(P)/namesakes.o)
