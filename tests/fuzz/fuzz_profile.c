#include "tests/fuzz/fuzzing.h"
#include "tools/profile/json_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    FILE *stream = memory_or_die(fmemopen((void *)bytes, length, "r"));
    struct profile profile = {0};

    profile_read_json(&profile, stream, "input");
    fuzzing_use(&profile);
    fclose(stream);
    return 0;
}
