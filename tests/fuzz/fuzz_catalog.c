/* A user's catalog, in our format or perf's, and so the parsers of both kinds of formula. */
#include "tests/fuzz/fuzzing.h"
#include "tools/catalog/cpu_catalog.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct cpu_files files = {0};
    struct cpu_catalog catalog = {0};
    const char *path = NULL;
    int descriptor = fuzzing_file(bytes, length, &path);

    if (!cpu_files_read(&files, path)) {
        cpu_catalog_open(&catalog, &files, cpu_files_find_model(&files, "skylake"));
    }
    cpu_catalog_close(&catalog);
    cpu_files_free(&files);
    close(descriptor);
    return 0;
}
