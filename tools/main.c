#include "include/settings_table.h"
#include "tools/commands/commands.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &run_command,
    &report_command,
    &annotate_command,
    &compare_command,
    &suite_command,
    &import_command,
    &export_command,
    &list_command,
    &doctor_command,
    &finish_command,
    &translate_metrics_command,
    &translate_gpu_metrics_command,
};

static void print_help(FILE *stream)
{
    fputs("Usage: profshim COMMAND [--help] ...\n       profshim --version\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i]->summary) {
            fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
        }
    }
    fputs("\nWithout the tool: LD_PRELOAD=/path/to/libprofshim.so ./app\n", stream);
}

/* `profshim completions [COMMAND]`, which completion.bash runs. */
static int print_completions(const char *name)
{
    const char *separator = "--help\n--version\noperands ";

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i]->summary && !name) {
            printf("%s%s", separator, commands[i]->name);
            separator = "|";
        } else if (commands[i]->summary && text_equals(name, commands[i]->name)) {
            flags_print_for_completion(commands[i]);
        }
    }
    fputs(name ? "" : "\n", stdout);
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (text_equals(argv[1], "--help") || text_equals(argv[1], "-h") ||
        text_equals(argv[1], "help")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (text_equals(argv[1], "--version")) {
        puts("profshim " PROFSHIM_VERSION);
        return EXIT_SUCCESS;
    }
    if (text_equals(argv[1], "completions")) {
        return print_completions(argv[2]);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equals(argv[1], commands[i]->name)) {
            return commands[i]->run(argc - 1, argv + 1);
        }
    }
    return usage_error("", "there is no command \"%s\"", argv[1]);
}

int main(int argc, char **argv)
{
    memory_guard_libraries();
    screen_fit_to(STDOUT_FILENO);
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
