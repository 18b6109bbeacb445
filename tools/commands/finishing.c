#include "tools/commands/finishing.h"

#include "tools/profile/json_writer.h"
#include "tools/render/grid.h"
#include "tools/render/summary.h"
#include "tools/support/text.h"

#include <errno.h>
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

/* Returns the report's last line, or NULL. */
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
    return pool_format(&profile->pool, "%s %s; open it with `profshim report`",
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

static void print_report(const struct profile *profile, const char *last_line,
                         const char *destination)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&text, &length));

    fputc('\n', stream);
    summary_print(profile, true, stream);
    if (last_line) {
        print_wrapped(last_line, GRID_ANY_WIDTH, stream);
    }
    fclose(stream);
    deliver(text, length, destination);
    free(text);
}

bool finish_profile(struct profile *profile, const struct recording *recording)
{
    const char *destination = recording_property(recording, TEXT_REPORT_DESTINATION);
    bool saved = false;
    const char *last_line = save(profile, recording, &saved);

    if (!text_equals(destination, "none")) {
        print_report(profile, last_line, destination);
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
