#include "tests/fuzz/fuzzing.h"
#include "tools/resolve/resolve.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct file_content content = fuzzing_copy(bytes, length);
    struct profile profile = {0};
    struct recording recording;

    if (recording_open(&recording, content, "input")) {
        resolve_stored_recording(&profile, &recording);
    }
    fuzzing_use(&profile);
    free(content.bytes);
    return 0;
}
