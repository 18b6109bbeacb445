#include "tools/import/formats.h"

#include "tools/import/foreign.h"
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
    &cray_importer,      &nvprof_importer, &nvidia_database_importer, &nsys_stats_importer,
    &perf_stat_importer, &pqos_importer,   &ocount_importer,          NULL,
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

/* The first two formats that lines point to, and those lines. */
struct candidates {
    const struct importer *importers[2];
    int64_t lines[2];
};

static void nominate(struct candidates *candidates, const struct importer *importer,
                     bool (*fits)(const char *line), const struct line *line)
{
    size_t place = candidates->importers[0] != NULL;

    if (fits && importer != candidates->importers[0] && !candidates->importers[1] &&
        fits(line->text)) {
        candidates->importers[place] = importer;
        candidates->lines[place] = line->number;
    }
}

/* The program's own output may come first, so the search goes on until a format claims a line. */
static struct candidates find_candidates(struct lines *lines)
{
    struct candidates claiming = {0};
    struct candidates resembling = {0};

    for (struct line line;
         (!claiming.importers[0] || lines->count < claiming.lines[0] + LINES_FOR_RIVALS) &&
         lines_next(lines, &line);) {
        for (size_t i = 0; importers[i]; i++) {
            nominate(&claiming, importers[i], importers[i]->claims_line, &line);
            nominate(&resembling, importers[i], importers[i]->resembles_line, &line);
        }
    }
    return claiming.importers[0] ? claiming : resembling;
}

/* False if its lines are of no format that is known either. */
static bool refuse_by_name(struct import *import)
{
    int64_t line = 0;
    const char *refusal = foreign_format_of_lines(&import->lines, &line);

    return refusal && !import_fail(import, line, "%s", refusal);
}

/* Leaves the importer unset on failure, and complains. */
static void tell_format(struct import *import)
{
    const char *refusal = foreign_format_of_start(import->lines.descriptor);

    if (refusal) {
        import_fail(import, 1, "%s", refusal);
        return;
    }
    struct candidates found = find_candidates(&import->lines);
    if (import->lines.failed) {
        return;
    }
    if (found.importers[1]) {
        import_fail(import, found.lines[1],
                    "this line is %s's, but line %" PRId64 " is %s's; choose one "
                    "with `profshim import --from`",
                    found.importers[1]->name, found.lines[0], found.importers[0]->name);
    } else if (found.importers[0]) {
        import->importer = found.importers[0];
        lines_rewind(&import->lines);
    } else if (!refuse_by_name(import)) {
        import_fail(import, 1,
                    "not a profshim profile or recording, and none of its %" PRId64
                    " lines is of a format that `profshim import --help` lists",
                    import->lines.count);
    }
}

static bool read_processes(struct import *import)
{
    if (!import->importer->read(import) || import->lines.failed) {
        return false;
    }
    if (import->profile->processes.count == import->first_process) {
        const char *hint = import->importer->hint;
        return !refuse_by_name(import) &&
               import_fail(import, 1, "it has no measurements in %s's format%s%s",
                           import->importer->name, hint ? "; " : "", hint ? hint : "");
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
    if (!import.importer) {
        tell_format(&import);
    }
    bool imported = import.importer && read_processes(&import);
    lines_close(&import.lines);
    interner_free(&import.column_names);
    while (!imported && profile->processes.count > import.first_process) {
        profile_drop_last_process(profile);
    }
    return imported;
}
