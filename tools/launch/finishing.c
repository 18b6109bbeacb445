#include "tools/launch/finishing.h"

#include "tools/profile/json_writer.h"
#include "tools/render/grid.h"
#include "tools/render/summary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *relative_to_here(const char *path)
{
    char folder[PATH_MAX];

    if (getcwd(folder, sizeof folder) && text_starts_with(path, folder) &&
        path[strlen(folder)] == '/') {
        return path + strlen(folder) + 1;
    }
    return path;
}

/* In quotes if a shell would not take it as it is. */
static const char *as_shell_word(struct pool *pool, const char *text)
{
    const char *quoted = "";

    if (!strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")) {
        return text;
    }
    for (; *text; text++) {
        quoted = *text == '\'' ? pool_format(pool, "%s'\\''", quoted)
                               : pool_format(pool, "%s%c", quoted, *text);
    }
    return pool_format(pool, "'%s'", quoted);
}

static const char *how_to_see_all_ranks(struct pool *pool, const char *path)
{
    const char *folder = dirname(pool_copy(pool, relative_to_here(path)));

    /* A folder stands only for the profiles that are named as such. */
    return pool_format(pool, "This is one rank. See all ranks with `profshim report %s%s%s`",
                       folder[0] == '-' ? "./" : "", as_shell_word(pool, folder),
                       text_ends_with(path, ".json") ? "" : "/*");
}

/* Returns the line that says so, or NULL. */
static const char *save(struct profile *profile, const struct recording *recording, bool *saved)
{
    const char *profile_path = recording_property(recording, TEXT_PROFILE_PATH);
    const char *recording_path = recording_property(recording, TEXT_RECORDING_PATH);

    *saved = profile_path && profile_save(profile, profile_path);
    if (*saved && recording_path) {
        unlink(recording_path);
    }
    if (!*saved && !recording_path) {
        return NULL;
    }
    return pool_format(&profile->pool, "%s %s; open it with `profshim report --format html`",
                       *saved ? "Saved" : "Kept",
                       relative_to_here(*saved ? profile_path : recording_path));
}

/* In one write, so that the reports of several processes do not interleave. */
static void deliver(const char *text, size_t length, const char *destination)
{
    if (destination && !text_equals(destination, "stderr")) {
        FILE *file = fopen(destination, "ae");
        bool written =
            file && setvbuf(file, NULL, _IONBF, 0) == 0 && fwrite(text, 1, length, file) == length;
        if (file && fclose(file) == 0 && written) {
            return;
        }
        complain("cannot write %s: %s; check PROFSHIM_REPORT; reporting here instead", destination,
                 strerror(errno));
    }
    fwrite(text, 1, length, stderr);
}

static void print_report(struct profile *profile, const struct recording *recording,
                         const char *where_saved)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&text, &length));

    fputc('\n', stream);
    summary_print(profile, true, stream);
    if (where_saved) {
        print_wrapped(where_saved, GRID_ANY_WIDTH, stream);
    }
    if (recording->header->rank >= 0 && recording_property(recording, TEXT_RECORDING_PATH)) {
        const char *path = recording_property(recording, TEXT_PROFILE_PATH);
        print_wrapped(how_to_see_all_ranks(&profile->pool, path ? path : "."), GRID_ANY_WIDTH,
                      stream);
    }
    fclose(stream);
    deliver(text, length, recording_property(recording, TEXT_REPORT_DESTINATION));
    free(text);
}

bool finish_profile(struct profile *profile, const struct recording *recording)
{
    const char *destination = recording_property(recording, TEXT_REPORT_DESTINATION);
    bool saved = false;
    const char *where_saved = save(profile, recording, &saved);

    if (!text_equals(destination, "none")) {
        print_report(profile, recording, where_saved);
    }
    return saved;
}

bool finish_recording(const struct recording *recording, const struct observed_end *end)
{
    struct profile profile = {0};

    resolve_recording(&profile, recording, end);
    bool saved = finish_profile(&profile, recording);
    profile_free(&profile);
    return saved;
}
