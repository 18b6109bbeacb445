#include "tests/fuzz/fuzzing.h"

#include "preload/support/system.h"
#include "tools/analyze/profile_filter.h"
#include "tools/ownership/own_code.h"
#include "tools/profile/json_reader.h"
#include "tools/profile/json_writer.h"
#include "tools/render/annotation/annotation.h"
#include "tools/render/export/exports.h"
#include "tools/render/screen/summary.h"
#include "tools/table/formats.h"
#include "tools/table/grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct file_content fuzzing_copy(const uint8_t *bytes, size_t length)
{
    struct file_content content = {memory_or_die(malloc(length > 0 ? length : 1)), length};

    memcpy(content.bytes, bytes, length);
    return content;
}

int fuzzing_file(const uint8_t *bytes, size_t length, const char **path)
{
    static char link[64];
    int descriptor = memfd_create("input", MFD_CLOEXEC);

    if (descriptor < 0 || !system_write_all(descriptor, bytes, length)) {
        abort();
    }
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    *path = link;
    return descriptor;
}

static void check_that_it_reads_back(const struct profile *profile)
{
    struct profile again = {0};
    const char *path = NULL;
    int descriptor = fuzzing_file(NULL, 0, &path);

    if (!profile_save(profile, path) || !profile_load(&again, path) ||
        again.processes.count != profile->processes.count) {
        abort();
    }
    profile_free(&again);
    close(descriptor);
}

static void annotate(const struct profile *profile, FILE *stream)
{
    struct source_files *files = source_files_open(profile);
    struct excerpts excerpts = excerpts_of_hottest(profile, files);

    annotation_print(profile, &excerpts, files, screen_width(), stream);
    excerpts_free(&excerpts);
    source_files_close(files);
}

/* Last, since it takes the profile apart. */
static void show_a_part(struct profile *profile, FILE *stream)
{
    struct profile_filter filter = {.under.pattern = "*a*", .callers.pattern = "*e*"};

    filter.thread.pattern = profile->processes.items[0].threads.count > 1 ? "main" : NULL;
    if (profile_filter_finish(&filter, profile)) {
        summary_print(profile, false, stream);
    }
}

void fuzzing_use(struct profile *profile)
{
    FILE *nowhere = memory_or_die(fopen("/dev/null", "we"));

    if (profile->processes.count > 0) {
        check_that_it_reads_back(profile);
        own_code_reduce_all(profile);
        summary_print(profile, false, nowhere);
        export_all_tables(profile, nowhere);
        export_folded(profile, WEIGHT_API, nowhere);
        export_folded(profile, WEIGHT_GPU, nowhere);
        annotate(profile, nowhere);
        show_a_part(profile, nowhere);
    }
    fclose(nowhere);
    profile_free(profile);
}

int fuzzing_import(const char *format, const uint8_t *bytes, size_t length)
{
    /* A cap that small inputs reach. */
    struct import_options options = {.format = format, .max_mappings = 4};
    struct profile profile = {0};
    const char *path = NULL;
    int descriptor = fuzzing_file(bytes, length, &path);

    /* Twice, so that there is something to combine. */
    if (import_file(&profile, "input", descriptor, options)) {
        import_file(&profile, "input", descriptor, options);
        import_combine(&profile);
    }
    fuzzing_use(&profile);
    close(descriptor);
    return 0;
}
