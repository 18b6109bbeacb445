#include "tools/commands/later_metrics.h"

#include "tools/catalog/cpu_selection.h"
#include "tools/catalog/event_matching.h"
#include "tools/catalog/perf_topdown.h"
#include "tools/commands/commands.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>

struct job {
    struct profile *profile;
    const char *list;
    struct cpu_files files;
};

/* The list, as one model's catalog understands it for one process. */
struct attempt {
    const struct process *process;
    struct cpu_catalog catalog;
    struct cpu_selection selection;
    const char *problem;
    /* The members of the groups that add_perfs_topdown makes: level 1, and both levels. */
    json_t *topdown[2];
};

/* What several processes have to say is said once, also if they come in separate profiles. */
static void say(const char *text)
{
    static struct interner said;
    static size_t said_count;

    interner_add_text(&said, text);
    if (interner_finish_key(&said) == said_count) {
        said_count++;
        complain("%s", text);
    }
}

static bool has_event(const char *name, void *context)
{
    const struct attempt *attempt = context;

    return process_find_event(attempt->process, name) >= 0 ||
           event_matching_find(&attempt->catalog, attempt->process, name);
}

/* They replace the built-in metrics and groups, whose events such a file seldom has. */
static void add_perfs_topdown(struct attempt *attempt)
{
    static const char *const groups[] = {"topdown-1", "topdown"};
    struct cpu_catalog *catalog = &attempt->catalog;
    size_t count = 0;
    const struct topdown_metric *metrics =
        perf_topdown_metrics(&catalog->pool, attempt->process, &count);

    for (size_t i = 0; i < COUNT_OF(groups) && count > 0; i++) {
        attempt->topdown[i] = memory_or_die(json_array());
        cpu_catalog_add(catalog, ITEM_GROUP,
                        (struct cpu_item){.name = groups[i],
                                          .path = "perf",
                                          .origin = ORIGIN_PERF,
                                          .metrics = attempt->topdown[i]});
    }
    for (size_t i = 0; i < count; i++) {
        const struct profile_metric *metric = &metrics[i].definition;
        cpu_catalog_add(catalog, ITEM_METRIC,
                        (struct cpu_item){.name = metric->name,
                                          .path = "perf",
                                          .origin = ORIGIN_PERF,
                                          .formula = metric->formula,
                                          .unit = metric->unit,
                                          .parent = metric->parent});
        for (size_t group = metric->parent != NULL; group < COUNT_OF(groups); group++) {
            json_array_append_new(attempt->topdown[group], json_string(metric->name));
        }
    }
}

static void begin_attempt(struct attempt *attempt, const struct job *job,
                          const struct process *process, const struct cpu_model *model)
{
    *attempt = (struct attempt){.process = process};
    attempt->problem = cpu_catalog_open(&attempt->catalog, &job->files, model);
    attempt->catalog.has_event = has_event;
    attempt->catalog.event_context = attempt;
    if (!attempt->problem) {
        add_perfs_topdown(attempt);
        cpu_selection_make(&attempt->selection, &attempt->catalog, job->list);
    }
}

static void end_attempt(struct attempt *attempt)
{
    cpu_selection_free(&attempt->selection);
    cpu_catalog_close(&attempt->catalog);
    json_decref(attempt->topdown[0]);
    json_decref(attempt->topdown[1]);
}

static const char *counted_name(const struct attempt *attempt, const struct event_need *need)
{
    const char *name = event_matching_find(&attempt->catalog, attempt->process, need->name);

    /* The tables have CPU time without it. */
    return !name && text_equals(need->name, METRIC_CPU_TIME) ? need->name : name;
}

/* How many of the metrics have all their events. */
static size_t score(const struct attempt *attempt)
{
    const struct event_need *needs = attempt->selection.needs.items;
    size_t count = attempt->selection.needs.count;
    size_t complete = 0;

    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_all = true;
        for (; end < count && needs[end].metric == needs[first].metric; end++) {
            has_all &= counted_name(attempt, &needs[end]) != NULL;
        }
        complete += has_all;
    }
    return complete;
}

static size_t number_formulas(struct interner *interner, const struct cpu_selection *selection)
{
    interner_add_number(interner, (int64_t)selection->metrics.count);
    for (size_t i = 0; i < selection->metrics.count; i++) {
        interner_add_text(interner, selection->metrics.items[i].formula);
    }
    return interner_finish_key(interner);
}

/* For a file that does not name its CPU: the model whose events it has, unless that is in doubt. */
static const struct cpu_model *guess_model(struct job *job, const struct process *process)
{
    const struct cpu_model *best = NULL;
    const char *rivals = NULL;
    struct interner formulas = {0};
    size_t best_score = 0;
    size_t best_formulas = 0;

    for (size_t i = 0; i <= job->files.models.count; i++) {
        const struct cpu_model *model = i > 0 ? &job->files.models.items[i - 1] : NULL;
        struct attempt attempt;
        begin_attempt(&attempt, job, process, model);
        size_t own_formulas = number_formulas(&formulas, &attempt.selection);
        size_t own_score = score(&attempt);
        if (own_score > best_score) {
            best = model;
            best_score = own_score;
            best_formulas = own_formulas;
            rivals = NULL;
        } else if (best && own_score == best_score && own_formulas != best_formulas) {
            rivals = text_join(&job->files.pool, rivals, model->name);
        }
        end_attempt(&attempt);
    }
    interner_free(&formulas);
    if (best) {
        say(rivals
                ? pool_format(&job->files.pool,
                              "the events fit the CPU models %s, %s, whose formulas "
                              "differ; choose one with --cpu",
                              best->name, rivals)
                : pool_format(&job->files.pool,
                              "the events are those of %s; --cpu names another model", best->name));
    }
    return rivals ? NULL : best;
}

static void store_metrics(struct pool *pool, struct process *process,
                          const struct cpu_selection *selection)
{
    free(process->metrics.items);
    process->metrics.items = NULL;
    process->metrics.count = 0;
    for (size_t i = 0; i < selection->metrics.count; i++) {
        const struct profile_metric *metric = &selection->metrics.items[i];
        *LIST_PUSH(process->metrics) = (struct profile_metric){
            pool_copy(pool, metric->name),
            pool_copy(pool, metric->formula),
            pool_copy(pool, metric->unit),
            pool_copy(pool, metric->parent),
            metric->shown,
        };
    }
}

/* An event that was counted under another name becomes a metric that stands for it. */
static void bind_events(struct job *job, struct process *process, const struct attempt *attempt)
{
    struct pool *pool = &job->profile->pool;
    const struct event_need *needs = attempt->selection.needs.items;
    size_t count = attempt->selection.needs.count;
    struct text_map seen = {0};

    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *missing = NULL;
        for (; end < count && needs[end].asked_by == needs[first].asked_by; end++) {
            const char *counted = counted_name(attempt, &needs[end]);
            const char *key = pool_format(pool, "%zu %s", counted ? 0 : first, needs[end].name);
            if (text_map_find(&seen, key) || text_equals(counted, needs[end].name)) {
                continue;
            }
            text_map_put(&seen, key);
            if (counted) {
                *LIST_PUSH(process->metrics) = (struct profile_metric){
                    .name = pool_copy(pool, needs[end].name),
                    .formula = pool_format(pool, "{%s}", counted),
                };
            } else {
                missing = text_join(pool, missing, needs[end].name);
            }
        }
        if (missing) {
            say(pool_format(pool, "%s is n/a where it needs %s, which the profile lacks",
                            needs[first].asked_by, missing));
        }
    }
    text_map_free(&seen);
}

static int apply(struct job *job, struct process *process, const char *cpu)
{
    struct attempt attempt;
    int status = EXIT_SUCCESS;

    begin_attempt(&attempt, job, process,
                  cpu ? cpu_files_find_model(&job->files, cpu) : guess_model(job, process));
    if (attempt.problem) {
        say(attempt.problem);
        status = EXIT_FAILURE;
    }
    for (size_t i = 0; i < attempt.selection.errors.count; i++) {
        say(attempt.selection.errors.items[i]);
        status = EXIT_USAGE;
    }
    for (size_t i = 0; i < attempt.selection.gaps.count; i++) {
        say(attempt.selection.gaps.items[i]);
    }
    if (status == EXIT_SUCCESS) {
        store_metrics(&job->profile->pool, process, &attempt.selection);
        bind_events(job, process, &attempt);
    }
    end_attempt(&attempt);
    return status;
}

int later_metrics_apply(struct profile *profile, const char *list, struct catalog_choice choice)
{
    struct job job = {.profile = profile, .list = list};
    int status = catalog_choice_load(choice, &job.files);

    for (size_t i = 0; i < profile->processes.count && status == EXIT_SUCCESS; i++) {
        struct process *process = &profile->processes.items[i];
        status = apply(&job, process, choice.cpu ? choice.cpu : process->cpu);
    }
    cpu_files_free(&job.files);
    return status;
}
