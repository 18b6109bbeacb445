#include "include/settings_table.h"
#include "tools/commands/commands.h"
#include "tools/commands/passes.h"
#include "tools/commands/usage.h"
#include "tools/launch/finishing.h"
#include "tools/launch/leftovers.h"
#include "tools/launch/strays.h"
#include "tools/support/text.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* As shells have them. */
enum {
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

/* What getopt_long returns for the first setting; above every letter. */
enum {
    FIRST_SETTING_OPTION = 256
};

static const struct {
    const char *variable;
    const char *flag;
    const char *placeholder;
    const char *help;
} settings[] = {
#define DESCRIBE(variable, flag, placeholder, help)                                                \
    {SETTING_PREFIX #variable, flag, placeholder, help},
    SETTINGS_TABLE(DESCRIBE)
#undef DESCRIBE
};

static int print_help(void)
{
    puts("Usage: profshim run [FLAGS] -- COMMAND...\n\n"
         "Profiles COMMAND, and reports even if it is killed. Exits as COMMAND did.\n"
         "--passes runs it once for each group of CPU events that fit the counters together,\n"
         "and merges exact counts. Without it, the groups take turns and are estimated.\n\n"
         "Each other flag sets the variable beside it. -o is short for --output.\n");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        char flag[64];
        snprintf(flag, sizeof flag, "--%s %s", settings[i].flag, settings[i].placeholder);
        printf("  %-18s %-21s %s\n", flag, settings[i].variable, settings[i].help);
    }
    return EXIT_SUCCESS;
}

static struct launch_result run_once(char *const *command)
{
    struct leftovers leftovers = leftovers_of_command(command, false);

    for (size_t i = 0; i < leftovers.list.count; i++) {
        finish_recording(&leftovers.list.items[i].recording, leftovers_end(&leftovers, i));
    }
    leftovers_free(&leftovers);
    return leftovers.result;
}

static int exit_like(int wait_status)
{
    sigset_t others;

    if (!WIFSIGNALED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    /* A core of ours would overwrite the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    sigfillset(&others);
    sigdelset(&others, WTERMSIG(wait_status));
    sigprocmask(SIG_SETMASK, &others, NULL);
    return EXIT_SIGNAL_BASE + WTERMSIG(wait_status);
}

static int run(char **command, bool in_passes)
{
    const char *output = getenv(SETTING_PREFIX "OUTPUT");
    char library[PATH_MAX];

    if (!launcher_find_library(library)) {
        complain("libprofshim.so is neither beside the tool nor in ../lib; run `make`");
        return EXIT_FAILURE;
    }
    if (!launcher_preload(library)) {
        return EXIT_FAILURE;
    }
    finish_never_wait_for_stderr();
    if (output) {
        strays_free_name(output);
    }
    struct launch_result result = in_passes ? passes_run(command) : run_once(command);
    if (result.start_error != 0) {
        complain("cannot run %s: %s", command[0], strerror(result.start_error));
        return result.start_error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    }
    return exit_like(result.wait_status);
}

static bool is_switch(size_t setting)
{
    return text_equals(settings[setting].placeholder, "[0|1]");
}

/* A switch may stand alone, or have its value in the next word like any other flag. */
static const char *take_value(char **argv)
{
    if (optarg) {
        return optarg;
    }
    return text_equals(argv[optind], "0") || text_equals(argv[optind], "1") ? argv[optind++] : "1";
}

/* The library also notices other spellings of one path, but can only warn. */
static bool outputs_collide(void)
{
    const char *output = getenv(SETTING_PREFIX "OUTPUT");
    struct stat file;

    return output && output[0] && text_equals(output, getenv(SETTING_PREFIX "REPORT")) &&
           (stat(output, &file) != 0 || S_ISREG(file.st_mode));
}

int command_run(int argc, char **argv)
{
    struct option options[COUNT_OF(settings) + 3] = {
        [COUNT_OF(settings)] = {"help", no_argument, NULL, 'h'},
        {"passes", no_argument, NULL, 'p'},
    };
    bool in_passes = false;

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        int needs_value = is_switch(i) ? optional_argument : required_argument;
        options[i] =
            (struct option){settings[i].flag, needs_value, NULL, FIRST_SETTING_OPTION + (int)i};
    }
    for (int option; (option = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        if (option >= FIRST_SETTING_OPTION) {
            setenv(settings[option - FIRST_SETTING_OPTION].variable, take_value(argv), true);
        } else if (option == 'p') {
            in_passes = true;
        } else if (option == 'o') {
            setenv(SETTING_PREFIX "OUTPUT", optarg, true);
        } else {
            return option == 'h' ? print_help() : usage_bad_option(option, argv);
        }
    }
    if (optind == argc) {
        return usage_error(argv[0], "name a command to run");
    }
    if (outputs_collide()) {
        return usage_error(argv[0], "the profile and the report need a path each");
    }
    return run(argv + optind, in_passes);
}
