#include "tools/suite/verdict.h"

#include "preload/support/programs.h"
#include "tools/suite/roles.h"
#include "tools/suite/script.h"
#include "tools/support/text.h"

#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    /* As shells have them. */
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    LINE_BYTES = 1024,
};

static bool is_crash(int wait_status)
{
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                                  SIGSYS,  SIGTRAP, SIGXCPU, SIGXFSZ};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == signals[i]) {
            return true;
        }
    }
    return false;
}

static bool could_not_start(int wait_status)
{
    return WIFEXITED(wait_status) && (WEXITSTATUS(wait_status) == EXIT_NOT_EXECUTABLE ||
                                      WEXITSTATUS(wait_status) == EXIT_NOT_FOUND);
}

static bool is_failure(const struct suite *suite, const struct ending *end,
                       const struct process_log_entry *start)
{
    int status = end->entry.wait_status;
    bool is_subshell = start && start->event == PROCESS_LOG_FORK;

    if (is_crash(status)) {
        return true;
    }
    /* A program that starts others has looked at their status, and answers for them. */
    if (!end->is_ours && !program_is_shell(end->entry.program)) {
        return false;
    }
    /* After `helper & kill $!`, the child may be gone before it has told us its name. */
    if (!start && !end->was_stopped && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) {
        return false;
    }
    if (start && role_is_helper(suite, start->program)) {
        return false;
    }
    return !is_subshell || could_not_start(status);
}

static const char *describe(struct pool *pool, const struct ending *end,
                            const struct process_log_entry *start)
{
    bool has_name = start && (start->event == PROCESS_LOG_EXEC || is_crash(end->entry.wait_status));
    const char *name = has_name ? basename(start->program) : "a command";

    if (end->was_stopped) {
        return pool_format(pool, "%s was still running when the script ended", name);
    }
    if (!has_name && could_not_start(end->entry.wait_status)) {
        return "a command was not found or could not be started";
    }
    return pool_format(pool, "%s %s", name, endings_describe(pool, end->entry.wait_status));
}

void verdict_on_endings(const struct suite *suite, const struct endings *endings, pid_t command,
                        struct step_outcome *outcome)
{
    struct pool pool = {0};

    for (size_t i = 0; i < endings->count && outcome->status == RUN_OK; i++) {
        const struct ending *end = &endings->items[i];
        if (end->entry.event != PROCESS_LOG_END || end->entry.wait_status == 0 ||
            (end->is_ours && end->entry.pid == command)) {
            continue;
        }
        const struct process_log_entry *start = endings_start_of(endings, end);
        if (is_failure(suite, end, start)) {
            step_fail(outcome, "%s", describe(&pool, end, start));
        }
    }
    pool_free(&pool);
}

void verdict_on_shell_errors(const char *stderr_path, struct step_outcome *outcome)
{
    static const char pattern[] =
        "^[^:]*(/" SCRIPT_NAME "|\\.sh): (line )?[0-9]+: .*(not found|cannot (open|create|execute)|"
        "can't cd|No such file|Permission denied)";
    FILE *stream = fopen(stderr_path, "re");
    char line[LINE_BYTES];
    regex_t complaint;

    if (!stream) {
        return;
    }
    if (regcomp(&complaint, pattern, REG_EXTENDED | REG_NOSUB) == 0) {
        while (outcome->status == RUN_OK && fgets(line, sizeof line, stream)) {
            line[strcspn(line, "\n")] = '\0';
            if (regexec(&complaint, line, 0, NULL, 0) == 0) {
                step_fail(outcome, "%s", line);
            }
        }
        regfree(&complaint);
    }
    fclose(stream);
}
