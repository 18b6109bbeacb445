#include "tests/fuzz/fuzzing.h"
#include "tools/profile/json_reader.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct file_content content = fuzzing_copy(bytes, length);
    struct profile profile = {0};

    profile_read_json(&profile, content, "input");
    fuzzing_use(&profile);
    free(content.bytes);
    return 0;
}
