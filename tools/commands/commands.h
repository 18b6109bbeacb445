/*
 * The tool's commands. Each has one table of flags, which gives its parsing, its help and its
 * completion. Tests hold the man page and docs/commands.md against the help.
 */
#ifndef TOOLS_COMMANDS_COMMANDS_H
#define TOOLS_COMMANDS_COMMANDS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    EXIT_USAGE = 2,
    EXIT_REGRESSION = 3,
};

/* One use of a flag on the command line. */
struct flag_use {
    const char *command;
    const struct flag *flag;
    /* NULL for a flag that takes no value. */
    const char *text;
    /* The member of the command's request that the flag sets. */
    void *member;
};

/* Returns an exit status. */
typedef int flag_reader(struct flag_use use);

struct choice {
    const char *name;
    /* Optional. */
    const char *help;
};

struct flag {
    /* A flag named "output" is also -o. */
    const char *name;
    /*
     * What stands for its value: a word such as FILE, or choices such as "cpu|api|gpu". With
     * "[0|1]" the value may be left out, and is then 1. NULL if it takes none.
     */
    const char *placeholder;
    const char *help;
    flag_reader *read;
    size_t offset;
    /* Optional: choices that the placeholder does not list. Past the last, the name is NULL. */
    struct choice (*choice)(size_t position);
    /* Optional: what to call a choice, if not by the flag's name. */
    const char *noun;
    /* For flag_read_count. */
    long long least, most;
    /* For flag_read_amount: what may follow the number. */
    const char *unit;
    /* For flag_read_setting. */
    const char *variable;
};

/* Which reader sets which member of a command's request. */
#define FLAG_INTO(type, member, reader) .read = (reader), .offset = offsetof(type, member)

/* These set a `const char *`, a bool, an int64_t, a double, and an int64_t from hexadecimal. */
flag_reader flag_read_text, flag_read_switch, flag_read_count, flag_read_amount, flag_read_address;
/* For --own and --library: adds a pattern to a `struct own_code`. */
flag_reader flag_read_owner;
/* For --source-dir: adds a folder to the `source_folders` of a `struct profile`. */
flag_reader flag_read_folder;
/* Sets an int or an enum to the position of the choice. */
flag_reader flag_read_choice;
/* Sets the flag's environment variable, and no member. */
flag_reader flag_read_setting;

/* These two flags, for a request whose `own` is a `struct own_code`. */
#define OWNER_FLAGS(type)                                                                          \
    {"own", "GLOB", "takes the modules or source files that match for your own code",              \
     FLAG_INTO(type, own, flag_read_owner)},                                                       \
    {                                                                                              \
        "library", "GLOB", "takes them for a library, whose time and calls go to its caller",      \
            FLAG_INTO(type, own, flag_read_owner)                                                  \
    }

/* For one with an `int64_t width`. */
#define WIDTH_FLAG(type)                                                                           \
    {                                                                                              \
        "width", "N", "of the text; the terminal's by default",                                    \
            FLAG_INTO(type, width, flag_read_count), .least = SCREEN_LEAST_WIDTH, .most = SHRT_MAX \
    }
/* For one with a `struct profile profile`. */
#define SOURCE_DIR_FLAG(type)                                                                      \
    {                                                                                              \
        "source-dir", "DIR", "looks there for source files that have moved; may be repeated",      \
            FLAG_INTO(type, profile, flag_read_folder)                                             \
    }

/* In the order of `enum format`. */
#define FORMAT_CHOICES "text|csv|json|html|markdown|latex"

struct command {
    const char *name;
    /* NULL keeps it out of the help. */
    const char *summary;
    /* Takes the arguments from its own name on, and returns the tool's exit status. */
    int (*run)(int argc, char **argv);
    /* The start of its help. */
    const char *usage;
    /* For completion: FILE, COMMAND, choices as in a placeholder, or NULL. */
    const char *operands;
    /* Ends with one that has no name. */
    const struct flag *flags;
};

extern const struct command run_command, report_command, annotate_command, compare_command,
    suite_command, import_command, export_command, list_command, doctor_command;
/* What the library runs: at a program's exit, and to learn the events and formulas of metrics. */
extern const struct command finish_command, translate_metrics_command,
    translate_gpu_metrics_command;

/*
 * Reads the flags into the request, and returns the operands, which end with NULL. After --help or
 * bad usage it returns NULL instead. Sets the exit status either way.
 */
char **flags_parse(const struct command *command, int argc, char **argv, void *request,
                   int *status);
/* For completion.bash: a line for the operands and for each flag, with what it takes. */
void flags_print_for_completion(const struct command *command);

/* Complains, points to the command's help, and returns EXIT_USAGE. */
__attribute__((format(printf, 2, 3))) int usage_error(const char *command, const char *format, ...);

#endif
