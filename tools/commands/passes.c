#include "tools/commands/passes.h"

#include "include/settings_table.h"
#include "tools/launch/finishing.h"
#include "tools/launch/leftovers.h"
#include "tools/profile/pass_merge.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct pass {
    struct leftovers leftovers;
    /* One for each leftover, with one process. */
    struct profile *profiles;
};

static struct pass run_pass(char *const *command, int64_t number)
{
    char digits[32];

    snprintf(digits, sizeof digits, "%" PRId64, number);
    setenv(INTERNAL_PASS, digits, true);

    struct pass pass = {.leftovers = leftovers_of_command(command, true)};
    pass.profiles = memory_allocate(pass.leftovers.list.count, sizeof *pass.profiles);
    for (size_t i = 0; i < pass.leftovers.list.count; i++) {
        resolve_pass(&pass.profiles[i], &pass.leftovers.list.items[i].recording,
                     leftovers_end(&pass.leftovers, i));
    }
    return pass;
}

static void free_pass(struct pass *pass)
{
    for (size_t i = 0; i < pass->leftovers.list.count; i++) {
        profile_free(&pass->profiles[i]);
    }
    free(pass->profiles);
    leftovers_free(&pass->leftovers);
}

static struct process *process_of(const struct pass *pass, size_t position)
{
    return &pass->profiles[position].processes.items[0];
}

static bool is_in_passes(const struct process *process)
{
    return process->passes > 0 && process_find_basis(process, 0) >= 0;
}

static bool is_counterpart(const struct process *one, const struct process *other, bool by_command)
{
    return text_equals(one->program, other->program) && one->rank == other->rank &&
           (!by_command || text_equals(one->command, other->command));
}

/* Fills in the partners that are still NULL, in the order in which they began to record. */
static void pair(const struct pass *first, const struct pass *later, bool by_command,
                 const struct process **partners, bool *is_taken)
{
    for (size_t i = 0; i < first->leftovers.list.count; i++) {
        for (size_t j = 0; !partners[i] && j < later->leftovers.list.count; j++) {
            if (!is_taken[j] &&
                is_counterpart(process_of(first, i), process_of(later, j), by_command)) {
                is_taken[j] = true;
                partners[i] = process_of(later, j);
            }
        }
    }
}

static void merge(struct pass *first, const struct pass *later, int64_t group)
{
    size_t count = first->leftovers.list.count;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): it is an array of pointers. */
    const struct process **partners = memory_allocate(count, sizeof *partners);
    bool *is_taken = memory_allocate(later->leftovers.list.count, sizeof *is_taken);

    /* Jobs that run side by side begin in any order. A command may hold a temporary name, though.
     */
    pair(first, later, true, partners, is_taken);
    pair(first, later, false, partners, is_taken);
    for (size_t i = 0; i < count; i++) {
        struct process *process = process_of(first, i);
        /* One that was cut short has counted less work. */
        if (is_in_passes(process) && partners[i] && partners[i]->finished == process->finished) {
            pass_merge_add(&first->profiles[i].pool, process, partners[i], group);
        }
    }
    free(is_taken);
    free(partners);
}

/* Returns how many passes there are to be. */
static int64_t prepare_merging(struct pass *first)
{
    int64_t groups = 1;

    for (size_t i = 0; i < first->leftovers.list.count; i++) {
        struct process *process = process_of(first, i);
        if (is_in_passes(process)) {
            groups = amount_larger(groups, process_group_count(process));
            pass_merge_begin(&first->profiles[i].pool, process);
        }
    }
    return groups;
}

static void prepare_repeating(void)
{
    struct stat input;

    if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode)) {
        complain("standard input is a pipe, which later passes cannot read again; if the command "
                 "needs it, use a file");
    }
    /* Only the first pass's trace is of any use. */
    unsetenv(SETTING_PREFIX "TRACE");
}

static bool ends_alike(struct launch_result first, struct launch_result later)
{
    return later.start_error == 0 && !later.was_interrupted && WIFEXITED(later.wait_status) &&
           later.wait_status == first.wait_status;
}

struct launch_result passes_run(char *const *command)
{
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct pass first = run_pass(command, 1);
    struct launch_result last = first.leftovers.result;
    int64_t count = prepare_merging(&first);

    if (count > 1) {
        prepare_repeating();
    }
    for (int64_t number = 2; number <= count && ends_alike(first.leftovers.result, last);
         number++) {
        complain("pass %" PRId64 " of %" PRId64, number, count);
        if (input_start >= 0) {
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        }
        struct pass later = run_pass(command, number);
        last = later.leftovers.result;
        if (ends_alike(first.leftovers.result, last)) {
            merge(&first, &later, number);
        } else {
            complain("pass %" PRId64 " %s, and is left out", number,
                     last.was_interrupted ? "was interrupted" : "ended otherwise than the first");
        }
        for (size_t i = 0; i < later.leftovers.list.count; i++) {
            unlink(later.leftovers.list.items[i].path);
        }
        free_pass(&later);
    }
    for (size_t i = 0; i < first.leftovers.list.count; i++) {
        finish_profile(&first.profiles[i], &first.leftovers.list.items[i].recording);
    }
    free_pass(&first);
    return last;
}
