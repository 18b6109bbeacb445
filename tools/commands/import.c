#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/output.h"
#include "tools/import/formats.h"
#include "tools/profile/json_writer.h"
#include "tools/profile/trace_writer.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A choice that was not made is -1. */
struct request {
    int importer;
    int decimal_mark;
    struct import_options options;
    const char *output;
};

static struct choice importer_choice(size_t position)
{
    const struct importer *importer = importers[position];

    return importer ? (struct choice){importer->name, importer->description} : (struct choice){0};
}

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"output", "PROFILE", "a file or a folder/", INTO(output, flag_read_text)},
    {"from", "FORMAT", "one of those below", INTO(importer, flag_read_choice),
     .choice = importer_choice, .noun = "format"},
    {"decimal-mark", ".|,", "the one that the files' numbers have",
     INTO(decimal_mark, flag_read_choice), .noun = "decimal mark"},
    {"max-mappings", "N", "past so many mappings, only totals are kept (a million)",
     INTO(options.max_mappings, flag_read_count), .least = 1, .most = INT64_MAX},
    {0},
};

/* An empty file, as mktemp leaves, and a device have nothing to lose. */
static bool is_taken(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

/* A profile that lacked one of the files would look whole. */
static int import(char **files, struct import_options options, const char *output)
{
    struct profile profile = {0};
    int status =
        inputs_load_as(&profile, files, "import", output,
                       (struct input_options){.import = options, .keeps_whole_stacks = true});

    if (status == EXIT_SUCCESS && is_taken(output)) {
        complain("%s exists, and a profile is never overwritten; remove it or choose another name",
                 output);
        status = EXIT_FAILURE;
    } else if (status == EXIT_FAILURE) {
        complain("%s is not written", output);
    } else if (status == EXIT_SUCCESS &&
               !(traces_save(&profile, output) && profile_save(&profile, output))) {
        status = EXIT_FAILURE;
    }
    profile_free(&profile);
    return status;
}

static int command_import(int argc, char **argv)
{
    struct request request = {.importer = -1, .decimal_mark = -1};
    int status = EXIT_SUCCESS;
    char **files = flags_parse(&import_command, argc, argv, &request, &status);

    if (!files) {
        return status;
    }
    if (!*files || !request.output) {
        return usage_error(argv[0], "name the files, and with -o the profile to write");
    }
    if (request.importer >= 0) {
        request.options.format = importers[request.importer]->name;
    }
    if (request.decimal_mark >= 0) {
        request.options.decimal_mark = ".,"[request.decimal_mark];
    }
    return output_choose(&request.output, files[0], NULL, "json")
               ? import(files, request.options, request.output)
               : EXIT_FAILURE;
}

const struct command import_command = {
    .name = "import",
    .summary = "make a profile of nvprof's, perf's, Cray's and other tools' files",
    .run = command_import,
    .usage =
        "profshim import [FLAGS] FILE... -o PROFILE\n\n"
        "Makes one profile of other tools' files; - is standard input. The other commands take\n"
        "such files too. The format and the decimal mark are told from the content, and need\n"
        "naming only if that is ambiguous.",
    .operands = "FILE",
    .flags = flags,
};
