/*
 * Times all that the tool does at a program's exit, beside addr2line on the same addresses.
 * Usage: report LIBRARY TOOL PROGRAM, each an absolute path.
 */
#include "preload/support/index.h"
#include "tools/ownership/own_code.h"
#include "tools/profile/json_reader.h"
#include "tools/resolve/recording_reader.h"
#include "tools/support/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDING "recording"
#define PROFILE "profile.json"
#define ADDRESSES "addresses"
#define ANSWERS "answers"

enum {
    ROUNDS = 7
};

struct bench {
    const char *program;
    struct recording recording;
    size_t address_count;
    /* What addr2line printed: an address, then a function and its place for each inlined level. */
    LIST(const char *) answers;
    /* From an address to the position of its first function there. */
    struct index positions;
    struct pool pool;
};

/* Gives its CPU seconds. */
static double run(const char *const *words, const char *input, const char *output)
{
    struct rusage usage;
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        dup2(open(input, O_RDONLY), STDIN_FILENO);
        dup2(open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
        dup2(STDOUT_FILENO, STDERR_FILENO);
        execvp(words[0], (char *const *)words);
        _exit(EXIT_FAILURE);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        complain("%s failed", words[0]);
        exit(EXIT_FAILURE);
    }
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* A library with no tool beside it leaves its recording, which the tool would remove by name. */
static void record(const char *library, const char *program)
{
    const char *script = "cp \"$1\" . && LD_PRELOAD=$PWD/${1##*/} PROFSHIM_OUTPUT=" PROFILE
                         " \"$2\" && rm \"${1##*/}\" && mv profile* " RECORDING;

    run((const char *[]){"sh", "-c", script, "sh", library, program, NULL}, "/dev/null",
        "/dev/null");
}

static bool is_in_program(const struct bench *bench, const struct record_frame *frame)
{
    const struct record_module *module = recording_record(&bench->recording, frame->module);

    return frame->module && text_equals(basename(recording_text(&bench->recording, module->path)),
                                        basename(bench->program));
}

static void write_addresses(struct bench *bench)
{
    FILE *file = memory_or_die(fopen(ADDRESSES, "w"));
    struct index written = {0};

    FOR_EACH_RECORD (ref, &bench->recording, RECORD_FRAME) {
        const struct record_frame *frame = recording_record(&bench->recording, ref);
        struct index_key key = {frame->address, 0};
        if (is_in_program(bench, frame) && !index_find(&written, key)) {
            index_insert(&written, key, 1);
            fprintf(file, "%#" PRIx64 "\n", frame->address);
        }
    }
    bench->address_count = written.count;
    index_clear(&written);
    fclose(file);
}

static void read_answers(struct bench *bench)
{
    char *line = NULL;
    size_t capacity = 0;

    run((const char *[]){"addr2line", "-afiC", "-e", bench->program, NULL}, ADDRESSES, ANSWERS);
    FILE *file = memory_or_die(fopen(ANSWERS, "r"));
    while (getline(&line, &capacity, file) > 0) {
        const char *remark = strstr(line, " (discriminator");
        line[remark ? (size_t)(remark - line) : strcspn(line, "\n")] = '\0';
        *LIST_PUSH(bench->answers) = pool_copy(&bench->pool, line);
        if (text_starts_with(line, "0x")) {
            index_insert(&bench->positions, (struct index_key){strtoull(line, NULL, 16), 0},
                         (uint32_t)bench->answers.count);
        }
    }
    *LIST_PUSH(bench->answers) = "0x";
    free(line);
    fclose(file);
}

/* addr2line adds parameters, and leaves out the scopes of what only one file can see. */
static bool is_same_function(const char *ours, const char *theirs)
{
    const char *last_colon = strrchr(ours, ':');

    if (last_colon && text_starts_with(last_colon, ":lambda@")) {
        return text_contains(theirs, "operator()");
    }
    return text_contains(theirs, ours) ||
           (last_colon && (!strchr(theirs, '(') || text_contains(theirs, "(anonymous")) &&
            text_contains(theirs, last_colon + 1));
}

/* Follows the path outwards through the user's functions at the address. */
static bool agrees_at(struct bench *bench, uint64_t address, const struct process *process,
                      int64_t *path)
{
    const char **answer =
        &bench->answers.items[index_find(&bench->positions, (struct index_key){address, 0})];

    for (; !text_starts_with(answer[0], "0x"); answer += 2) {
        if (!text_contains(answer[1], ".cpp:")) {
            continue;
        }
        if (*path == MISSING) {
            return complain("a path lacks %s at %s", answer[0], answer[1]);
        }
        const struct profile_frame *frame = process_frame_of(process, *path);
        const char *place = pool_format(&bench->pool, "%s:%" PRId64, frame->file, frame->line);
        if (!text_equals(place, answer[1]) || !is_same_function(frame->function, answer[0])) {
            return complain("%s at %s is %s at %s to addr2line", frame->function, place, answer[0],
                            answer[1]);
        }
        *path = process->paths.items[*path].parent;
    }
    return true;
}

static bool agrees_on_path(struct bench *bench, record_ref ref, const struct process *process,
                           int64_t path)
{
    while (ref != 0) {
        const struct record_frame *frame = recording_record(&bench->recording, ref);
        if (is_in_program(bench, frame) && !agrees_at(bench, frame->address, process, &path)) {
            return false;
        }
        ref = frame->parent;
    }
    return path == MISSING || complain("a path has more functions than addr2line gives");
}

/* Gives how many sites were compared, or 0 if one differs. Each has one record and one call. */
static size_t compare_sites(struct bench *bench, const struct process *process)
{
    size_t position = 0;
    size_t sites = 0;

    FOR_EACH_RECORD (ref, &bench->recording, RECORD_CALL) {
        const struct record_call *call = recording_record(&bench->recording, ref);
        if (call->kind == CALL_REGION) {
            if (position >= process->calls.count ||
                !agrees_on_path(bench, call->frame, process, process->calls.items[position].path)) {
                return 0;
            }
            sites++;
        }
        position++;
    }
    return sites;
}

static size_t check_profile(struct bench *bench)
{
    struct profile profile = {0};
    size_t sites = 0;

    read_answers(bench);
    if (profile_load(&profile, PROFILE)) {
        own_code_reduce_all(&profile);
        sites = compare_sites(bench, &profile.processes.items[0]);
    }
    profile_free(&profile);
    return sites;
}

static int compare_reals(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;

    return (difference > 0) - (difference < 0);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare_reals);
    return values[ROUNDS / 2];
}

static bool measure(struct bench *bench, const char *tool)
{
    double ours[ROUNDS];
    double theirs[ROUNDS];

    write_addresses(bench);
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = run((const char *[]){tool, "finish", "-", NULL}, RECORDING, "/dev/null");
        theirs[round] = run((const char *[]){"addr2line", "-fiC", "-e", bench->program, NULL},
                            ADDRESSES, "/dev/null");
    }
    size_t sites = check_profile(bench);
    if (sites == 0) {
        return complain("the profile does not agree with addr2line");
    }
    printf("%-36s %8.2f s   %6.3f x addr2line -fiC (%.2f s, %zu addresses); at most 1 is the "
           "target\n",
           pool_format(&bench->pool, "exit report for %zu sites", sites), median(ours),
           median(ours) / median(theirs), median(theirs), bench->address_count);
    return true;
}

int main(int argc, char **argv)
{
    char folder[] = "/tmp/profshim-bench-XXXXXX";
    struct file_content content = {0};

    if (argc != 4 || !mkdtemp(folder) || chdir(folder) != 0) {
        return EXIT_FAILURE;
    }
    struct bench bench = {.program = argv[3]};
    /* addr2line would ask a server about a library's missing debug information. */
    unsetenv("DEBUGINFOD_URLS");
    record(argv[1], bench.program);
    bool works = file_read(RECORDING, &content) &&
                 recording_open(&bench.recording, content, RECORDING) && measure(&bench, argv[2]);

    run((const char *[]){"rm", "-r", folder, NULL}, "/dev/null", "/dev/null");
    index_clear(&bench.positions);
    free(bench.answers.items);
    pool_free(&bench.pool);
    free(content.bytes);
    return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
