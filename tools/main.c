#include "include/settings_table.h"
#include "tools/commands/commands.h"
#include "tools/commands/usage.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    /* NULL keeps it out of the help. */
    const char *summary;
} commands[] = {
    {"run", command_run, "profile a command"},
    {"report", command_report, "show profiles or recordings as text, CSV, JSON or HTML"},
    {"compare", command_compare, "compare runs or a suite's variants, and explain the difference"},
    {"suite", command_suite, "run variants of a set of benchmarks, and compare them"},
    {"import", command_import, "make a profile of nvprof's, perf's, Cray's and other tools' files"},
    {"export", command_export, "write a timeline, folded stacks, a GPU trace or the memory map"},
    {"list", command_list, "show the events and metrics that can be measured"},
    {"doctor", command_doctor, "show what works on this machine, and how to mend the rest"},
    {"finish", command_finish, NULL},
    {"translate-metrics", command_translate_metrics, NULL},
    {"translate-gpu-metrics", command_translate_gpu_metrics, NULL},
};

static void print_help(FILE *stream)
{
    fputs("Usage: profshim COMMAND [--help] ...\n       profshim --version\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].summary) {
            fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
        }
    }
    fputs("\nWithout the tool: LD_PRELOAD=/path/to/libprofshim.so ./app\n", stream);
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
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equals(argv[1], commands[i].name)) {
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return usage_error("", "there is no command \"%s\"", argv[1]);
}

int main(int argc, char **argv)
{
    memory_guard_libraries();
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
