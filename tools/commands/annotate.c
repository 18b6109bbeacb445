#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/output.h"
#include "tools/render/annotation/annotation.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

struct request {
    const char *output;
    struct profile_filter part;
    int64_t width;
    struct own_code own;
    struct name_search subject;
    struct profile profile;
};

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"output", "FILE", "a file or a folder/, instead of standard output",
     INTO(output, flag_read_text)},
    SOURCE_DIR_FLAG(struct request),
    {"under", "GLOB", "keeps only what ran in or below the functions that match",
     INTO(part.under.pattern, flag_read_text)},
    {"thread", "ID", "keeps only a thread: its id, its name, or main",
     INTO(part.thread.pattern, flag_read_text)},
    WIDTH_FLAG(struct request),
    OWNER_FLAGS(struct request),
    {0},
};

static bool write_excerpts(struct request *request, const struct excerpts *excerpts,
                           struct source_files *files)
{
    FILE *stream = output_open(request->output);

    if (!stream) {
        return false;
    }
    /* A pager, or an editor, can show a long line whole. */
    size_t width = request->width > 0 || isatty(fileno(stream)) ? screen_width() : GRID_ANY_WIDTH;
    if (profile_filter_is_set(&request->part)) {
        print_wrapped(profile_filter_describe(&request->part, &request->profile.pool), width,
                      stream);
    }
    annotation_print(&request->profile, excerpts, files, width, stream);
    return output_close(stream, request->output);
}

static bool annotate(struct request *request)
{
    struct source_files *files = source_files_open(&request->profile);
    struct excerpts excerpts = request->subject.pattern
                                   ? excerpts_matching(&request->profile, files, &request->subject)
                                   : excerpts_of_hottest(&request->profile, files);
    bool is_done = name_search_check(&request->subject, "the name", "measured file or function") &&
                   write_excerpts(request, &excerpts, files);

    excerpts_free(&excerpts);
    source_files_close(files);
    return is_done;
}

/* Takes it off the operands. A shell's pattern may have named several profiles, and no subject. */
static const char *take_subject(char **operands)
{
    size_t count = 0;

    while (operands[count]) {
        count++;
    }
    const char *last = count > 1 ? operands[count - 1] : NULL;
    if (!last || text_ends_with(last, ".json") || text_ends_with(last, ".rec")) {
        return NULL;
    }
    operands[count - 1] = NULL;
    return last;
}

static int load_and_annotate(struct request *request, char **operands)
{
    struct input_options options = {
        .own = &request->own, .filter = &request->part, .may_spill = true};

    request->subject.pattern = take_subject(operands);
    if (!output_choose(&request->output, operands[0], "annotate", "txt")) {
        return EXIT_FAILURE;
    }
    screen_force_width((size_t)request->width);
    int status = inputs_load_as(&request->profile, operands, "annotate", request->output, options);
    if (status != EXIT_USAGE && request->profile.processes.count > 0 && !annotate(request)) {
        return EXIT_FAILURE;
    }
    return status;
}

static int command_annotate(int argc, char **argv)
{
    struct request request = {0};
    int status = EXIT_SUCCESS;
    char **operands = flags_parse(&annotate_command, argc, argv, &request, &status);

    if (operands) {
        status = load_and_annotate(&request, operands);
    }
    own_code_finish(&request.own);
    profile_free(&request.profile);
    return status;
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "show the source, with each line's time beside it",
    .run = command_annotate,
    .usage = "profshim annotate [FLAGS] INPUT... [FILE|FUNCTION]\n\n"
             "Shows the hottest lines with a few round each, or else a whole file or function,\n"
             "which may be a pattern. A file that has changed since the run is not shown.",
    .operands = "FILE",
    .flags = flags,
};
