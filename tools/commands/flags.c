#include "tools/commands/commands.h"

#include "tools/ownership/own_code.h"
#include "tools/profile/mapping_filter.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What getopt_long returns for a command's first flag; above every letter. */
    FIRST_FLAG = 256
};

int usage_error(const char *command, const char *format, ...)
{
    char problem[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    complain("%s; see `profshim %s%s--help`", problem, command, command[0] ? " " : "");
    return EXIT_USAGE;
}

int flag_read_text(struct flag_use use)
{
    *(const char **)use.member = use.text;
    return EXIT_SUCCESS;
}

int flag_read_switch(struct flag_use use)
{
    *(bool *)use.member = true;
    return EXIT_SUCCESS;
}

int flag_read_setting(struct flag_use use)
{
    setenv(use.flag->variable, use.text, true);
    return EXIT_SUCCESS;
}

int flag_read_count(struct flag_use use)
{
    char *end = NULL;
    long long count = strtoll(use.text, &end, 10);

    if (end == use.text || *end != '\0' || count < use.flag->least || count > use.flag->most) {
        return usage_error(use.command, "--%s takes a whole number from %lld to %lld, not \"%s\"",
                           use.flag->name, use.flag->least, use.flag->most, use.text);
    }
    *(int64_t *)use.member = count;
    return EXIT_SUCCESS;
}

int flag_read_amount(struct flag_use use)
{
    char *end = NULL;
    double amount = strtod(use.text, &end);

    if (end == use.text || (*end && !text_equals(end, use.flag->unit)) || !isfinite(amount) ||
        amount < 0) {
        return usage_error(use.command, "--%s takes a number, 0 or more, not \"%s\"",
                           use.flag->name, use.text);
    }
    *(double *)use.member = amount;
    return EXIT_SUCCESS;
}

int flag_read_address(struct flag_use use)
{
    return address_from_text(use.text, use.member)
               ? EXIT_SUCCESS
               : usage_error(use.command, "\"%s\" is not a hexadecimal address", use.text);
}

int flag_read_owner(struct flag_use use)
{
    struct own_code *own = use.member;

    *LIST_PUSH(own->patterns) =
        (struct own_pattern){.glob = use.text, .is_own = text_equals(use.flag->name, "own")};
    return EXIT_SUCCESS;
}

int flag_read_folder(struct flag_use use)
{
    struct profile *profile = use.member;

    *LIST_PUSH(profile->source_folders) = use.text;
    return file_is_folder(use.text)
               ? EXIT_SUCCESS
               : usage_error(use.command, "--%s %s is not a folder", use.flag->name, use.text);
}

/* The placeholder, or the choices that it stands for with bars between them. */
static char *values_of(struct pool *pool, const struct flag *flag)
{
    char *values = pool_copy(pool, flag->choice ? flag->choice(0).name : flag->placeholder);

    for (size_t i = 1; flag->choice && flag->choice(i).name; i++) {
        values = pool_format(pool, "%s|%s", values, flag->choice(i).name);
    }
    return values;
}

static const char *noun_of(const struct flag *flag)
{
    return flag->noun ? flag->noun : flag->name;
}

int flag_read_choice(struct flag_use use)
{
    struct pool pool = {0};
    char *rest = values_of(&pool, use.flag);
    bool is_found = false;

    for (int position = 0; rest && !is_found; position++) {
        is_found = text_equals(strsep(&rest, "|"), use.text);
        *(int *)use.member = position;
    }
    pool_free(&pool);
    return is_found
               ? EXIT_SUCCESS
               : usage_error(use.command, "there is no %s \"%s\"", noun_of(use.flag), use.text);
}

static void print_choices(const struct flag *flag)
{
    printf("\n%c%ss:", toupper(noun_of(flag)[0]), noun_of(flag) + 1);
    for (size_t i = 0; flag->choice(i).name; i++) {
        struct choice choice = flag->choice(i);
        if (choice.help) {
            printf("\n  %-10s %s", choice.name, choice.help);
        } else {
            printf(" %s", choice.name);
        }
    }
    putchar('\n');
}

static void print_help(const struct command *command)
{
    struct pool pool = {0};

    printf("Usage: %s\n%s", command->usage, command->flags->name ? "\n" : "");
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        const char *head =
            pool_format(&pool, "%s--%s %s", text_equals(flag->name, "output") ? "-o, " : "",
                        flag->name, flag->placeholder ? flag->placeholder : "");
        if (flag->variable) {
            printf("  %-27s %-21s %s\n", head, flag->variable, flag->help);
        } else {
            printf("  %-27s %s\n", head, flag->help);
        }
    }
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        if (flag->choice) {
            print_choices(flag);
        }
    }
    pool_free(&pool);
}

void flags_print_for_completion(const struct command *command)
{
    struct pool pool = {0};

    printf("operands %s\n--help\n", command->operands ? command->operands : "");
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        printf("--%s %s\n", flag->name, flag->placeholder ? values_of(&pool, flag) : "");
    }
    pool_free(&pool);
}

/* For the ':' or '?' that getopt_long has just returned. */
static int refuse_option(const char *command, int result, char **argv)
{
    if (result == ':') {
        return usage_error(command, "%s needs a value", argv[optind - 1]);
    }
    if (optopt != 0 && !text_starts_with(argv[optind - 1], "--")) {
        return usage_error(command, "there is no option -%c", optopt);
    }
    return usage_error(command, "there is no option %s", argv[optind - 1]);
}

static bool may_stand_alone(const struct flag *flag)
{
    return text_equals(flag->placeholder, "[0|1]");
}

/* getopt_long takes an optional value only after an equals sign; ours may be the next word too. */
static const char *take_value(const struct flag *flag, char **argv)
{
    if (optarg || !may_stand_alone(flag)) {
        return optarg;
    }
    return text_equals(argv[optind], "0") || text_equals(argv[optind], "1") ? argv[optind++] : "1";
}

char **flags_parse(const struct command *command, int argc, char **argv, void *request, int *status)
{
    LIST(struct option) options = {0};
    const struct flag *output = NULL;
    int result = 0;

    for (const struct flag *flag = command->flags; flag->name; flag++) {
        int value = may_stand_alone(flag) ? optional_argument : required_argument;
        *LIST_PUSH(options) = (struct option){flag->name, flag->placeholder ? value : no_argument,
                                              NULL, FIRST_FLAG + (int)(flag - command->flags)};
        output = text_equals(flag->name, "output") ? flag : output;
    }
    *LIST_PUSH(options) = (struct option){"help", no_argument, NULL, 'h'};
    *LIST_PUSH(options) = (struct option){0};
    /* With the plus sign, the flags after the first operand are left to that command. */
    const char *letters = output ? "+:ho:" : "+:h";
    letters += !text_equals(command->operands, "COMMAND");

    *status = EXIT_SUCCESS;
    while (*status == EXIT_SUCCESS && result != 'h' &&
           (result = getopt_long(argc, argv, letters, options.items, NULL)) != -1) {
        const struct flag *flag = result == 'o' ? output : NULL;
        flag = result >= FIRST_FLAG ? &command->flags[result - FIRST_FLAG] : flag;
        if (flag) {
            *status = flag->read((struct flag_use){command->name, flag, take_value(flag, argv),
                                                   (char *)request + flag->offset});
        } else if (result == 'h') {
            print_help(command);
        } else {
            *status = refuse_option(command->name, result, argv);
        }
    }
    free(options.items);
    return result == -1 ? argv + optind : NULL;
}
