#include "tools/commands/output.h"

#include "tools/render/html/html_page.h"
#include "tools/support/files.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

FILE *output_open(const char *path)
{
    FILE *stream = path ? fopen(path, "we") : stdout;

    if (!stream) {
        complain("cannot write %s: %s", path, strerror(errno));
    }
    screen_fit_to(stream ? fileno(stream) : -1);
    return stream;
}

bool output_close(FILE *stream, const char *path)
{
    if (!path) {
        return true;
    }
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed) {
        return complain("cannot write %s: %s", path, strerror(errno));
    }
    return true;
}

/* The input's path without its extension or last slashes. */
static const char *stem_of(struct pool *pool, const char *input)
{
    char *stem = pool_copy(pool, text_equals(input, "-") ? "profshim" : input);

    while (strlen(stem) > 1 && text_ends_with(stem, "/")) {
        stem[strlen(stem) - 1] = '\0';
    }
    if (text_equals(basename(stem), ".") || text_equals(basename(stem), "..")) {
        return pool_format(pool, "%s/profshim", stem);
    }
    if (text_ends_with(stem, ".json") || text_ends_with(stem, ".rec")) {
        *strrchr(stem, '.') = '\0';
    }
    return stem;
}

bool output_make_folder(const char *output)
{
    return !text_ends_with(output, "/") || paths_make_folder(output) ||
           complain("cannot make the folder %s: %s", output, strerror(errno));
}

bool output_choose(const char **output, const char *input, const char *what, const char *extension)
{
    static char path[2 * PATH_MAX];
    struct pool pool = {0};

    if (!input || !*output) {
        return true;
    }
    if (!output_make_folder(*output)) {
        return false;
    }
    if (file_is_folder(*output)) {
        snprintf(path, sizeof path, "%s%s%s%s%s.%s", *output,
                 text_ends_with(*output, "/") ? "" : "/", basename(stem_of(&pool, input)),
                 what ? "." : "", what ? what : "", extension);
        *output = path;
    }
    pool_free(&pool);
    return true;
}

const char *html_output(enum format format, const char *output, const char *input,
                        const char *suffix)
{
    static char path[2 * PATH_MAX];
    struct pool pool = {0};

    if (format != FORMAT_HTML || output || !isatty(STDOUT_FILENO)) {
        return output;
    }
    const char *stem = stem_of(&pool, input);
    snprintf(path, sizeof path, "%s%s", stem, suffix);
    /* The user did not name this file, so only an earlier page may be replaced. */
    for (int number = 2; access(path, F_OK) == 0 && !html_page_is_ours(path); number++) {
        snprintf(path, sizeof path, "%s-%d%s", stem, number, suffix);
    }
    complain("writing %s; open it in a browser", path);
    pool_free(&pool);
    return path;
}
