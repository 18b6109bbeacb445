/* The check for a real GPU. run.sh starts it in the results folder, with the environment set. */
#include "tests/gpu/check/groups.h"
#include "tests/gpu/check/parts.h"
#include "tests/gpu/programs/amounts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUILD_SECONDS = 55,
    /* For a part to report a command that it has had to end. */
    GRACE_SECONDS = 3,
};

/*
 * Each part has its seconds, and those that the parts before it left unused. With the build's, they
 * add up to 340. The probe is first, so that its records are saved whatever the shim does; what is
 * likeliest to upset a GPU is last.
 */
static const struct part {
    const char *name;
    double seconds;
    check_part *run;
} parts[] = {
    {"probe", 25, answer_questions},   {"counts", 25, check_counts},
    {"timeline", 20, check_timeline},  {"shapes", 30, check_shapes},
    {"costs", 45, measure_costs},      {"managed", 10, check_managed_memory},
    {"metrics", 15, check_metrics},    {"faults", 20, check_faulty_kernels},
    {"python", 55, check_frameworks},  {"endings", 25, check_endings},
    {"sampling", 15, try_pc_sampling},
};

/* The rest of the word that begins so, in a variable's list of words; NULL if none does. */
static const char *find_word(const char *variable, const char *start, bool is_whole)
{
    const char *words = getenv(variable);
    const char *pattern = text(" %s%s", start, is_whole ? " " : "");
    const char *found = words ? strstr(text(" %s ", words), pattern) : NULL;

    return found ? found + strlen(pattern) : NULL;
}

static double budget_of(const char *name, double usual_seconds)
{
    const char *seconds = find_word("BUDGETS", text("%s=", name), false);

    return seconds ? strtod(seconds, NULL) : usual_seconds;
}

static bool is_wanted(const struct part *part)
{
    const char *wanted = getenv("PARTS");

    return !wanted || !*wanted || find_word("PARTS", part->name, true);
}

/* A misspelt name would let the check pass without having run that part. */
static bool names_only_parts(const char *variable)
{
    char *rest = text("%s", getenv(variable) ? getenv(variable) : "");

    for (char *word; (word = strsep(&rest, " ")) != NULL;) {
        const char *name = strsep(&word, "=");
        bool is_known = !*name || strcmp(name, "build") == 0;
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            is_known |= strcmp(name, parts[i].name) == 0;
        }
        if (!is_known) {
            say("%s: there is no part \"%s\"; see contributing.md.", variable, name);
            return false;
        }
    }
    return true;
}

static const char *why_no_managed_memory(const struct child *facts)
{
    const char *wanted = getenv("UVM");

    if (!wanted || strcmp(wanted, "1") != 0) {
        return "UVM=1 was not given";
    }
    return fact_number(facts, "pages_on_demand") == 1 ? NULL : "this GPU does not page on demand";
}

static bool introduce(struct machine *machine)
{
    const struct child *facts = &machine->facts;

    machine->facts = run_child("describe", PROGRAM_LIMIT, "\"$BUNDLE/describe\"");
    if (facts->failure) {
        say("The check cannot run here: %s",
            *facts->err ? facts->err : text("starting the driver %s", facts->failure));
        return false;
    }
    machine->is_standin = strstr(fact(facts, "name"), "stand-in") != NULL;
    machine->why_no_managed_memory = why_no_managed_memory(facts);

    say("GPU     %s, compute capability %s", fact(facts, "name"), fact(facts, "capability"));
    say("Driver  for CUDA %s, %s", fact(facts, "driver_version"), fact(facts, "driver_file"));
    say("CUPTI   API version %s, %s", fact(facts, "cupti_version"), fact(facts, "cupti_file"));
    say("nvcc    %s, %s", getenv("NVCC_RELEASE"), getenv("NVCC"));
    if (machine->is_standin) {
        say("\nThis is a stand-in, not a GPU. Its numbers and answers are simulated, and show only "
            "that the check runs.");
        label_as_standin();
    }
    if (is_shrunk()) {
        say("SHRINK has shortened the runs, so their times mean little.");
    }
    return true;
}

static bool build_programs(void)
{
    setenv("GPU_PROGRAMS", "programs", true);
    struct child build = run_child("build", INFINITY, FOREIGN "sh \"$BUNDLE/build.sh\" programs");
    /* Most checks need only this program. */
    return expect_success(&build) || access("programs/static-O2", X_OK) == 0;
}

static void run_part(const struct part *part, const struct machine *machine, double deadline)
{
    pid_t process = groups_fork();

    if (process == 0) {
        children_set_deadline(deadline);
        part->run(machine);
        exit(EXIT_SUCCESS);
    }
    int status = groups_finish(process, deadline + GRACE_SECONDS);
    if (status != 0) {
        judge(FAILED, "the part %s %s", part->name,
              status == STILL_RUNNING ? "did not end in time"
                                      : text("ended with status %d", status));
    }
}

static void run_parts(const struct machine *machine, double deadline)
{
    const char *times = "";

    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (is_wanted(part)) {
            double start = groups_now();
            deadline += budget_of(part->name, part->seconds);
            run_part(part, machine, deadline);
            times = text("%s %s=%.0f", times, part->name, groups_now() - start);
        }
    }
    say("\nSeconds taken:%s", times);
}

int main(void)
{
    struct machine machine = {0};

    verdicts_start();
    groups_start();
    if (!getenv("BUNDLE")) {
        say("Start the check with run.sh.");
        return 2;
    }
    if (!names_only_parts("PARTS") || !names_only_parts("BUDGETS")) {
        return 2;
    }
    bool is_built = getenv("GPU_PROGRAMS") != NULL;
    double deadline = groups_now() + budget_of("build", BUILD_SECONDS);

    children_set_deadline(deadline);
    if (!introduce(&machine)) {
        return EXIT_FAILURE;
    }
    if (is_built || build_programs()) {
        run_parts(&machine, is_built ? groups_now() : deadline);
    }
    return conclude();
}
