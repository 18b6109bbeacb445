#include "tools/suite/roles.h"

#include "tools/support/text.h"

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

bool role_is_helper(const struct suite *suite, const char *path)
{
    const char *name = basename(path);
    /* A benchmark may well be called ./sort or bin/test. */
    bool is_installed = path[0] == '/' && strstr(path, "/bin/") &&
                        strrchr(path, '/') == strstr(path, "/bin/") + strlen("/bin");

    return words_match(suite->helpers, name) ||
           (is_installed && text_find(helpers, COUNT_OF(helpers), name) >= 0);
}
