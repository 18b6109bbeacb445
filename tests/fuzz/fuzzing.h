/* What the libFuzzer targets share. Whatever a reader accepts, everything else must cope with. */
#ifndef TESTS_FUZZ_FUZZING_H
#define TESTS_FUZZ_FUZZING_H

#include "tools/import/formats.h"
#include "tools/support/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* A copy that is aligned and may be written to. Free its bytes. */
struct file_content fuzzing_copy(const uint8_t *bytes, size_t length);
/* A file in memory, and a path to it. Close the descriptor. */
int fuzzing_file(const uint8_t *bytes, size_t length, const char **path);

/* Renders it every way, aborts unless it reads back once saved, and frees it. */
void fuzzing_use(struct profile *profile);
/* With NULL, the format is told from the content. */
int fuzzing_import(const char *format, const uint8_t *bytes, size_t length);

#endif
