#include "tools/compare/runs.h"

#include "tools/compare/remarks.h"
#include "tools/compare/run_readings.h"
#include "tools/compare/run_time.h"
#include "tools/support/text.h"

#include <stdlib.h>

bool runs_load(struct study *study, struct profile *profile, const char *const *paths)
{
    if (study->refused) {
        return false;
    }
    enum load_outcome outcome = study->loader.load(profile, (char **)paths, study->loader.context);
    study->refused = outcome == LOAD_REFUSED;
    return outcome == LOAD_DONE && profile->processes.count > 0;
}

void runs_lose(struct study *study, struct side *side, enum run_kind kind, enum run_status status,
               const char *reason)
{
    if (kind == RUN_GPU_METRICS) {
        /* A benchmark that fails anyway is named once. */
        if (side->lost[status] == 0) {
            remarks_add(study, REMARK_FAILURE, side, "no GPU metrics: %s",
                        reason ? reason : run_status_names[status]);
        }
        return;
    }
    side->lost[status]++;
    if (!side->reason) {
        side->reason = pool_copy(study->pool, reason);
    }
}

void runs_skip(struct study *study, struct side *side, const char *path)
{
    side->unreadable++;
    remarks_add(study, REMARK_FAILURE, side, "skipped %s, which cannot be read", path);
}

void runs_note_result(struct study *study, const struct side *side,
                      const struct results_run *result)
{
    if (result->message && result->kind == RUN_TIMING) {
        remarks_add(study, REMARK_NOTE, side, "%s", result->message);
    }
}

/* Of a report's notes, those that explain a gap in the comparison. */
static void pass_on_notes(struct study *study, const struct side *side,
                          const struct process *process)
{
    for (size_t i = 0; i < process->notes.count; i++) {
        const char *text = process->notes.items[i].text;
        if (text_contains(text, "too low")) {
            remarks_add(study, REMARK_NOTE, side, "%s", text);
        } else if (text_contains(text, "n/a")) {
            remarks_add(study, REMARK_NOTE, NULL, "%s", text);
        }
    }
}

static bool has_gpu_metrics(const struct process *process)
{
    return process->gpu_measurements.count > 0;
}

static bool has_plain_gpu_work(const struct process *process)
{
    return process->gpu_work.count > 0 && !has_gpu_metrics(process);
}

static bool is_program(const struct process *process)
{
    return !process_only_launches(process);
}

/* The part borrows the processes; free only its list. */
static struct profile part_of(const struct profile *run, bool (*belongs)(const struct process *))
{
    struct profile part = {0};

    for (size_t i = 0; i < run->processes.count; i++) {
        if (belongs(&run->processes.items[i])) {
            *LIST_PUSH(part.processes) = run->processes.items[i];
        }
    }
    return part;
}

static void add_programs(struct study *study, struct side *side, struct profile *run,
                         enum run_kind kind)
{
    struct profile measured = part_of(run, has_gpu_metrics);
    struct profile timed = part_of(run, has_plain_gpu_work);

    if (kind == RUN_GPU_METRICS) {
        run_readings_add(study, &side->metrics, run);
    } else if (measured.processes.count == 0) {
        run_readings_add(study, &side->timing, run);
    } else if (timed.processes.count == 0) {
        side->times_from_metrics = true;
        run_readings_add(study, &side->metrics, run);
    } else {
        /* One file was made of two runs. */
        run_readings_add(study, &side->timing, &timed);
        run_readings_add(study, &side->metrics, &measured);
    }
    free(measured.processes.items);
    free(timed.processes.items);
}

static void judge_and_add(struct study *study, struct side *side, struct profile *run,
                          enum run_kind kind, bool judges_shells)
{
    struct profile programs = part_of(run, is_program);
    const char *failure = run_failure(judges_shells ? run : &programs, &run->pool);

    if (failure) {
        runs_lose(study, side, kind, RUN_FAILED, failure);
    } else {
        for (size_t i = 0; i < run->processes.count; i++) {
            pass_on_notes(study, side, &run->processes.items[i]);
        }
        add_programs(study, side, programs.processes.count > 0 ? &programs : run, kind);
    }
    free(programs.processes.items);
}

void runs_add(struct study *study, struct side *side, struct profile *run)
{
    judge_and_add(study, side, run, RUN_TIMING, true);
}

void runs_read(struct study *study, struct side *side, const char *path, enum run_kind kind)
{
    struct profile run = {0};

    if (runs_load(study, &run, (const char *[]){path, NULL})) {
        judge_and_add(study, side, &run, kind, false);
    } else {
        runs_skip(study, side, path);
    }
    profile_free(&run);
}
