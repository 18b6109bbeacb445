/* A file is one run. A plain folder's files are sorted into runs by when their processes ran. */
#include "include/recording_format.h"
#include "tools/compare/remarks.h"
#include "tools/compare/run_time.h"
#include "tools/compare/runs.h"
#include "tools/compare/sources.h"
#include "tools/import/formats.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <stdlib.h>

/* A file that may be only a part of a run. */
struct part {
    const char *path;
    int64_t start_ns;
    int64_t end_ns;
    int64_t rank;
};

struct reader {
    struct study *study;
    const struct source *source;
    struct side *side;
    LIST(struct part) parts;
    /* The runs that another tool has spread over several files. */
    struct interner spread_runs;
    const char *program;
    /* The program, or the tool that made the file. Repeats have the same. */
    const char *first_sort;
    const char *other_sort;
    size_t runs;
    size_t least_processes;
    size_t most_processes;
    struct pool pool;
};

/* The one that ran longest, launchers aside. */
static const struct process *main_process(const struct profile *run)
{
    const struct process *chosen = &run->processes.items[0];

    for (size_t i = 1; i < run->processes.count; i++) {
        const struct process *process = &run->processes.items[i];
        if (process_only_launches(chosen) ||
            (!process_only_launches(process) && process->wall_ns > chosen->wall_ns)) {
            chosen = process;
        }
    }
    return chosen;
}

static void add_run(struct reader *reader, struct profile *run)
{
    const struct process *process = main_process(run);
    const char *facts[MACHINE_FACT_COUNT] = {
        [MACHINE_CPU] = process->cpu,
        [MACHINE_GPU] = process_gpu(process, 0)->name,
    };
    size_t count = run->processes.count;
    const char *sort = import_run_sort(process);

    if (reader->runs++ == 0) {
        reader->program = pool_copy(reader->study->pool, process->program);
        reader->first_sort = pool_copy(&reader->pool, sort);
        reader->least_processes = count;
    } else if (!text_equals(reader->first_sort, sort)) {
        reader->other_sort = pool_copy(&reader->pool, sort);
    }
    reader->least_processes = count < reader->least_processes ? count : reader->least_processes;
    reader->most_processes = count > reader->most_processes ? count : reader->most_processes;
    remarks_add_machine(reader->study, reader->source->path, facts);
    runs_add(reader->study, reader->side, run);
}

static void read_run(struct reader *reader, const char *const *paths)
{
    struct profile run = {0};

    if (runs_load(reader->study, &run, paths)) {
        add_run(reader, &run);
    } else {
        runs_skip(reader->study, reader->side, paths[0]);
    }
    profile_free(&run);
}

static struct part part_of(const struct profile *profile, const char *path)
{
    struct part part = {path, INT64_MAX, 0, profile->processes.items[0].rank};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process_has_span(process)) {
            int64_t start_ns = process->start_unix_ns;
            part.start_ns = start_ns < part.start_ns ? start_ns : part.start_ns;
            part.end_ns = amount_larger(part.end_ns, amount_sum(start_ns, process->wall_ns));
        }
        /* A file with several ranks is a whole job. */
        part.rank = process->rank == part.rank ? part.rank : MISSING;
    }
    return part;
}

static void survey_file(struct reader *reader, const char *path)
{
    struct profile profile = {0};

    if (!runs_load(reader->study, &profile, (const char *[]){path, NULL})) {
        runs_skip(reader->study, reader->side, path);
    } else if (import_spread_run(&profile.pool, &profile.processes.items[0])) {
        /* The files of such a run are made to overlap, in the first nanoseconds of 1970. */
        interner_add_text(&reader->spread_runs,
                          import_spread_run(&profile.pool, &profile.processes.items[0]));
        int64_t run = (int64_t)interner_finish_key(&reader->spread_runs);
        *LIST_PUSH(reader->parts) = (struct part){path, run, run + 1, MISSING};
    } else {
        struct part part = part_of(&profile, path);
        if (part.end_ns > 0 || part.rank != MISSING) {
            *LIST_PUSH(reader->parts) = part;
        } else {
            add_run(reader, &profile);
        }
    }
    profile_free(&profile);
}

static int compare_starts(const void *one_item, const void *other_item)
{
    const struct part *one = one_item;
    const struct part *other = other_item;

    return (one->start_ns > other->start_ns) - (one->start_ns < other->start_ns);
}

/* How many of the parts, from the first on, overlap in time. */
static size_t overlapping_length(const struct part *parts, size_t count)
{
    int64_t end_ns = parts[0].end_ns;
    size_t length = 1;

    while (length < count && parts[length].start_ns < end_ns) {
        end_ns = amount_larger(end_ns, parts[length].end_ns);
        length++;
    }
    return length;
}

/* Whether the parts from `length` to `end` begin with a rank, and all their ranks are new. */
static bool are_new_ranks(const struct part *parts, size_t length, size_t end)
{
    bool has_ranks = false;

    for (size_t i = 0; i < length; i++) {
        for (size_t later = length; later < end && parts[i].rank != MISSING; later++) {
            if (parts[later].rank == parts[i].rank) {
                return false;
            }
        }
        has_ranks |= parts[i].rank != MISSING;
    }
    return has_ranks && parts[length].rank != MISSING;
}

/* Ranks need not overlap: they may be short, or on hosts whose clocks differ. */
static size_t first_run_length(const struct part *parts, size_t count)
{
    size_t length = overlapping_length(parts, count);

    while (length < count) {
        size_t end = length + overlapping_length(&parts[length], count - length);
        if (!are_new_ranks(parts, length, end)) {
            break;
        }
        length = end;
    }
    return length;
}

static void read_parts(struct reader *reader)
{
    LIST_SORT(reader->parts, compare_starts);
    for (size_t first = 0, length = 0; first < reader->parts.count; first += length) {
        length = first_run_length(&reader->parts.items[first], reader->parts.count - first);
        const char **paths = pool_allocate(&reader->pool, length + 1, sizeof *paths);
        for (size_t i = 0; i < length; i++) {
            paths[i] = reader->parts.items[first + i].path;
        }
        read_run(reader, paths);
    }
}

static bool is_named_as_ours(const char *path)
{
    return text_ends_with(path, ".json") || text_ends_with(path, RECORDING_SUFFIX);
}

static void read_folder(struct reader *reader, const char *folder)
{
    struct listing files = folder_list(&reader->pool, folder, false);
    bool has_ours = false;

    if (files.count == 0) {
        complain("%s holds no profiles, recordings or results", folder);
    }
    for (size_t i = 0; i < files.count; i++) {
        has_ours |= is_named_as_ours(files.paths[i]);
    }
    /* Other tools' files have any name, and so have the logs that lie beside profiles. */
    for (size_t i = 0; i < files.count; i++) {
        if (!has_ours || is_named_as_ours(files.paths[i])) {
            survey_file(reader, files.paths[i]);
        }
    }
    read_parts(reader);
}

static void say_how(struct reader *reader)
{
    const struct source *source = reader->source;
    struct pool *pool = &reader->pool;
    const char *processes = counted(pool, reader->most_processes, "process");

    if (reader->least_processes < reader->most_processes) {
        processes = pool_format(pool, "%zu to %s", reader->least_processes, processes);
    }
    remarks_add(reader->study, REMARK_INPUT, reader->side, "read as %s of %s%s%s",
                counted(pool, reader->runs, "run"), processes, reader->runs > 1 ? " each" : "",
                text_equals(source->path, source->label)
                    ? ""
                    : pool_format(pool, ", from %s", source->path));
    if (reader->other_sort) {
        remarks_add(reader->study, REMARK_NOTE, reader->side,
                    "runs of %s and of %s were taken for repeats; give each a folder",
                    reader->first_sort, reader->other_sort);
    }
}

/* Its result may tell of a failure that its profiles do not show. */
static void read_suites_run(struct reader *reader, const char *folder)
{
    struct results_run result;

    if (!results_read_run(folder, &result, &reader->pool)) {
        runs_skip(reader->study, reader->side, folder);
    } else if (result.status == RUN_OK) {
        runs_note_result(reader->study, reader->side, &result);
        read_folder(reader, pool_format(&reader->pool, "%s/" RESULTS_PROFILES_FOLDER, folder));
    } else {
        reader->program =
            pool_copy(reader->study->pool, result.benchmark ? result.benchmark : folder);
        runs_lose(reader->study, reader->side, RUN_TIMING, result.status, result.message);
    }
}

const char *plain_input_read(struct study *study, const struct source *source, struct side *side)
{
    struct reader reader = {.study = study, .source = source, .side = side};
    const char *path = source->path;

    if (results_run_is_finished(path)) {
        read_suites_run(&reader, path);
    } else if (file_is_folder(path)) {
        read_folder(&reader, path);
    } else {
        read_run(&reader, (const char *[]){path, NULL});
    }
    if (reader.runs > 0) {
        say_how(&reader);
    }
    free(reader.parts.items);
    interner_free(&reader.spread_runs);
    pool_free(&reader.pool);
    return reader.program;
}
