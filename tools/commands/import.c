#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/usage.h"
#include "tools/import/formats.h"
#include "tools/profile/json_writer.h"
#include "tools/profile/trace_writer.h"
#include "tools/support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

static int print_help(void)
{
    puts("Usage: profshim import [--from FORMAT] [--decimal-mark .|,] [--max-mappings N]\n"
         "                       FILE... -o PROFILE\n\n"
         "Makes one profile of other tools' files; - is standard input. The other commands take\n"
         "such files too. The format and the decimal mark are told from the content, and need\n"
         "naming only if that is ambiguous. Past N mappings (a million), only totals are kept.\n");
    for (size_t i = 0; importers[i]; i++) {
        printf("  %-7s %s\n", importers[i]->name, importers[i]->description);
    }
    return EXIT_SUCCESS;
}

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

static bool take_option(int option, struct import_options *options)
{
    char *end = NULL;

    if (option == 'f') {
        options->format = optarg;
        return importers_find(optarg) != NULL;
    }
    if (option == 'd') {
        options->decimal_mark = optarg[0];
        return text_equals(optarg, ".") || text_equals(optarg, ",");
    }
    options->max_mappings = strtoll(optarg, &end, 10);
    return *end == '\0' && options->max_mappings > 0;
}

int command_import(int argc, char **argv)
{
    static const struct option flags[] = {
        {"from", required_argument, NULL, 'f'},
        {"decimal-mark", required_argument, NULL, 'd'},
        {"max-mappings", required_argument, NULL, 'm'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct import_options options = {0};
    const char *output = NULL;

    for (int option, flag = 0; (option = getopt_long(argc, argv, ":o:h", flags, &flag)) != -1;) {
        if (option == 'o') {
            output = optarg;
        } else if (option != 'f' && option != 'd' && option != 'm') {
            return option == 'h' ? print_help() : usage_bad_option(option, argv);
        } else if (!take_option(option, &options)) {
            return usage_error(argv[0], "--%s does not take \"%s\"", flags[flag].name, optarg);
        }
    }
    if (optind == argc || !output) {
        return usage_error(argv[0], "name the files, and with -o the profile to write");
    }
    return import(argv + optind, options, output);
}
