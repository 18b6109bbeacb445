#include "include/settings_table.h"
#include "tools/commands/commands.h"
#include "tools/commands/passes.h"
#include "tools/launch/finishing.h"
#include "tools/launch/leftovers.h"
#include "tools/launch/strays.h"
#include "tools/support/text.h"

#include <errno.h>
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

struct request {
    bool in_passes;
};

#define SETTING_FLAG(name, flag, placeholder, help)                                                \
    {flag, placeholder, help, .read = flag_read_setting, .variable = SETTING_PREFIX #name},

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"passes", NULL, "runs it once for each group of CPU events, for exact counts",
     INTO(in_passes, flag_read_switch)},
    SETTINGS_TABLE(SETTING_FLAG)
    /* The end. */
    {0},
};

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

/* The library also notices other spellings of one path, but can only warn. */
static bool outputs_collide(void)
{
    const char *output = getenv(SETTING_PREFIX "OUTPUT");
    struct stat file;

    return output && output[0] && text_equals(output, getenv(SETTING_PREFIX "REPORT")) &&
           (stat(output, &file) != 0 || S_ISREG(file.st_mode));
}

static int command_run(int argc, char **argv)
{
    struct request request = {0};
    int status = EXIT_SUCCESS;
    char **command = flags_parse(&run_command, argc, argv, &request, &status);

    if (!command) {
        return status;
    }
    if (!*command) {
        return usage_error(argv[0], "name a command to run");
    }
    if (outputs_collide()) {
        return usage_error(argv[0], "the profile and the report need a path each");
    }
    return run(command, request.in_passes);
}

const struct command run_command = {
    .name = "run",
    .summary = "profile a command",
    .run = command_run,
    .usage = "profshim run [FLAGS] -- COMMAND...\n\n"
             "Profiles COMMAND, and reports even if it is killed. Exits as COMMAND did.\n"
             "CPU events that do not fit the counters together take turns and are estimated,\n"
             "unless --passes is given. Each other flag sets the variable beside it.",
    .operands = "COMMAND",
    .flags = flags,
};
