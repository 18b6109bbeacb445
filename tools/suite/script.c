#include "tools/suite/script.h"

#include "preload/support/programs.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <elf.h>
#include <string.h>

/* Not those that pass on another program's status, such as env, time and timeout. */
static const char *const helpers[] = {
    "[",     "awk",      "basename", "cat",     "chmod",    "clear",      "cmp",   "cp",
    "cut",   "date",     "diff",     "dirname", "echo",     "egrep",      "expr",  "false",
    "fgrep", "find",     "gawk",     "grep",    "head",     "hostname",   "kill",  "killall",
    "ln",    "ls",       "mawk",     "mkdir",   "mv",       "nvidia-smi", "pgrep", "pidof",
    "pkill", "printenv", "printf",   "ps",      "readlink", "realpath",   "rm",    "rmdir",
    "sed",   "seq",      "sleep",    "sort",    "stat",     "stty",       "tail",  "tee",
    "test",  "touch",    "tput",     "tr",      "tty",      "uniq",       "wc",    "which",
    "yes",
};

#define BLANKS " \t\r"

bool script_is_helper(const struct suite *suite, const char *path)
{
    const char *name = basename(path);
    /* A benchmark may well be called ./sort or bin/test. */
    bool is_installed = path[0] == '/' && strstr(path, "/bin/") &&
                        strrchr(path, '/') == strstr(path, "/bin/") + strlen("/bin");

    return words_match(suite->helpers, name) ||
           (is_installed && text_find(helpers, COUNT_OF(helpers), name) >= 0);
}

static const char *read_script(struct pool *pool, const struct step *step)
{
    const char *text =
        paths_read_text(pool, pool_format(pool, "%s/" SCRIPT_NAME, step_source(pool, step)));

    return text ? text : "";
}

/* As the kernel has it: a program and at most one argument. The x bit is then not needed. */
static void add_interpreter(struct pool *pool, struct words *command, const char *script)
{
    char *line = pool_format(pool, "%.*s", (int)strcspn(script, "\n"), script);
    char *rest = line + strspn(line, "#!" BLANKS);

    for (size_t length = strlen(rest); length > 0 && strchr(BLANKS, rest[length - 1]); length--) {
        rest[length - 1] = '\0';
    }
    words_add(pool, command, strsep(&rest, BLANKS));
    if (rest) {
        words_add(pool, command, rest + strspn(rest, BLANKS));
    }
}

struct words script_command(struct pool *pool, const struct step *step)
{
    const char *script = read_script(pool, step);
    struct words command = {0};

    if (text_starts_with(script, "#!")) {
        add_interpreter(pool, &command, script);
    } else if (!text_starts_with(script, ELFMAG)) {
        words_add(pool, &command, "/bin/sh");
    }
    words_add(pool, &command, "./" SCRIPT_NAME);
    words_add_all(pool, &command, step->variant->arguments);
    return command;
}

bool script_ignores_arguments(const struct step *step)
{
    struct pool pool = {0};
    bool ignores = program_is_shell(basename(script_command(&pool, step).items[0])) &&
                   !strchr(read_script(&pool, step), '$');

    pool_free(&pool);
    return ignores;
}
