#include "tools/import/formats.h"

#include "tools/support/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    START_BYTES = 128,
    /* After the first line that a format claims, so many are searched for a rival's. */
    LINES_FOR_RIVALS = 2000,
};

const struct importer *const importers[] = {
    &cray_importer,
    &nvprof_importer,
    &nvidia_database_importer,
    &perf_stat_importer,
    &pqos_importer,
    &ocount_importer,
    NULL,
};

const struct importer *importers_find(const char *name)
{
    const struct importer *const *importer = importers;

    while (*importer && !text_equals((*importer)->name, name)) {
        importer++;
    }
    return *importer;
}

static const struct importer *claimant_of_start(int descriptor)
{
    char start[START_BYTES];
    ssize_t length = pread(descriptor, start, sizeof start, 0);

    for (size_t i = 0; length > 0 && importers[i]; i++) {
        if (importers[i]->claims_start && importers[i]->claims_start(start, (size_t)length)) {
            return importers[i];
        }
    }
    return NULL;
}

/* The program's own output may come first, so the search goes on until some format claims a line.
 */
static bool tell_format(struct import *import)
{
    int64_t claimed_at = 0;

    for (struct line line;
         (claimed_at == 0 || import->lines.count < claimed_at + LINES_FOR_RIVALS) &&
         lines_next(&import->lines, &line);) {
        for (size_t i = 0; importers[i]; i++) {
            if (importers[i] == import->importer || !importers[i]->claims_line ||
                !importers[i]->claims_line(line.text)) {
                continue;
            }
            if (import->importer) {
                return import_fail(import, line.number,
                                   "this line is %s's, but line %" PRId64 " is %s's; choose one "
                                   "with `profshim import --from`",
                                   importers[i]->name, claimed_at, import->importer->name);
            }
            import->importer = importers[i];
            claimed_at = line.number;
        }
    }
    if (!import->importer && !import->lines.failed) {
        return import_fail(import, 1,
                           "not a profshim profile or recording, and none of its %" PRId64
                           " lines is of a format that `profshim import --help` lists",
                           import->lines.count);
    }
    lines_rewind(&import->lines);
    return !import->lines.failed;
}

static bool read_processes(struct import *import)
{
    if (!import->importer->read(import) || import->lines.failed) {
        return false;
    }
    if (import->profile->processes.count == import->first_process) {
        return import_fail(import, 1, "it has no measurements in %s's format",
                           import->importer->name);
    }
    if (import->skipped > 0) {
        import_warn(
            import, "skipped %" PRId64 " line%s that %s not %s's, the first at line %" PRId64,
            import->skipped, import->skipped == 1 ? "" : "s", import->skipped == 1 ? "is" : "are",
            import->importer->name, import->first_skipped);
    }
    return true;
}

bool import_file(struct profile *profile, const char *path, int descriptor,
                 struct import_options options)
{
    struct import import = {
        .profile = profile,
        .importer = options.format ? importers_find(options.format) : claimant_of_start(descriptor),
        .options = options,
        .path = path,
        .plain_path = pool_format(&profile->pool, "/proc/self/fd/%d", descriptor),
        .first_process = profile->processes.count,
    };

    lines_open(&import.lines, path, descriptor);
    bool imported = (import.importer || tell_format(&import)) && read_processes(&import);
    lines_close(&import.lines);
    while (!imported && profile->processes.count > import.first_process) {
        profile_drop_last_process(profile);
    }
    return imported;
}
