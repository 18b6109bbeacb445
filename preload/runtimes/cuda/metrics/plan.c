#include "preload/runtimes/cuda/metrics/plan.h"

#include "include/recording_gpu_metrics.h"
#include "preload/output/reporter.h"
#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/runtimes/cuda/metrics/records.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define SEE_LIST "; see `profshim list gpu-metrics --chip %s`"

enum {
    ANSWER_BYTES = 256 << 10,
    MAX_REQUESTS = 1024,
    MAX_INPUTS = 2048,
    CHIP_NAME_BYTES = 32,
};

/* A line of tools/commands/translate_gpu_metrics.c. */
struct request {
    struct metric_description metric;
    const char *why_no_formula;
    const char *formula;
    /* With tabs between them. */
    char *inputs;
};

struct chip_plan {
    struct chip_plan *next;
    char chip[CHIP_NAME_BYTES];
    struct metric_plan plan;
    size_t request_count;
    /* All texts are in the answer. */
    struct request requests[MAX_REQUESTS];
    const char *inputs[MAX_INPUTS];
    char answer[ANSWER_BYTES];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct chip_plan *chip_plans;

static const char *next_field(char **line)
{
    return *line ? strsep(line, "\t") : "";
}

static void read_request(struct chip_plan *draft, char *line)
{
    struct request request = {.metric.name = next_field(&line)};

    if (!line) {
        metric_warn("PROFSHIM_GPU_METRICS: there is no metric \"%.200s\"; see `profshim list "
                    "gpu-metrics`",
                    request.metric.name);
        return;
    }
    if (draft->request_count == MAX_REQUESTS) {
        metric_warn("PROFSHIM_GPU_METRICS: names after the first %d are left out", MAX_REQUESTS);
        return;
    }
    request.metric.unit = next_field(&line);
    request.metric.is_total = strcmp(next_field(&line), "total") == 0;
    request.metric.is_approximate = strcmp(next_field(&line), "approximate") == 0;
    request.why_no_formula = next_field(&line);
    request.formula = next_field(&line);
    request.inputs = line;
    draft->requests[draft->request_count++] = request;
}

static bool ask_tool(struct chip_plan *draft, const char *wanted_names)
{
    const char *words[] = {"translate-gpu-metrics", draft->chip, wanted_names, NULL};
    const char *problem = reporter_ask(words, draft->answer, sizeof draft->answer);

    if (problem) {
        metric_warn(METRICS_ARE_OFF "%s; run `profshim doctor`", problem);
        return false;
    }
    for (char *rest = draft->answer; rest && *rest;) {
        read_request(draft, strsep(&rest, "\n"));
    }
    return true;
}

/* False when there is no room. */
static bool add_name(struct metric_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0) {
            return true;
        }
    }
    if (names->count == MAX_INPUTS) {
        return false;
    }
    names->items[names->count++] = name;
    return true;
}

/* Gives the request its formula if CUPTI takes its inputs beside those accepted so far. */
static void consider(struct metric_plan *plan, struct metric_chip chip, struct request *request)
{
    /* Guarded by the mutex, and too large for the stack of a thread that is not ours. */
    static const char *own_names[MAX_INPUTS];
    struct metric_names own = {own_names, 0};
    struct metric_names together = plan->inputs;
    const char *name = request->metric.name;
    bool fits = add_name(&own, GPU_DURATION_INPUT);

    while (fits && request->inputs) {
        const char *input = strsep(&request->inputs, "\t");
        fits = add_name(&own, input) && add_name(&together, input);
    }
    request->inputs = NULL;

    size_t passes = fits ? metric_host_passes(chip, together) : 0;
    if (passes > 0) {
        plan->inputs = together;
        plan->passes = passes;
        request->metric.formula = request->formula;
    } else if (metric_host_passes(chip, own) > 0) {
        metric_warn(
            "GPU metric %s is n/a: CUPTI cannot collect it with the others, and never mixes "
            "PCIe or NVLink metrics with the rest; give it a run of its own",
            name);
    } else if (!strchr(request->formula, '.')) {
        metric_warn("GPU metric %s is n/a: a Perfworks name needs an ending; add .sum or .pct",
                    name);
    } else {
        metric_warn("GPU metric %s is n/a: CUPTI does not offer it on this GPU" SEE_LIST, name,
                    chip.name);
    }
}

static void choose_inputs(struct chip_plan *draft, struct metric_chip chip)
{
    /* A metric of the whole device shuts out all others, so those get the first turn. */
    for (size_t i = 0; i < draft->request_count; i++) {
        struct request *request = &draft->requests[i];
        if (!request->inputs) {
            metric_warn("GPU metric %s is n/a: %s" SEE_LIST, request->metric.name,
                        request->why_no_formula, chip.name);
        } else if (!metric_host_is_device_level(request->formula)) {
            consider(&draft->plan, chip, request);
        }
    }
    for (size_t i = 0; i < draft->request_count; i++) {
        if (draft->requests[i].inputs) {
            consider(&draft->plan, chip, &draft->requests[i]);
        }
    }
}

static void make_plan(struct chip_plan *draft, struct metric_chip chip, const char *wanted_names)
{
    struct metric_plan *plan = &draft->plan;

    plan->inputs.items = draft->inputs;
    add_name(&plan->inputs, GPU_DURATION_INPUT);
    if (!ask_tool(draft, wanted_names) || draft->request_count == 0) {
        return;
    }
    if (chip.name[0] != '\0') {
        choose_inputs(draft, chip);
    }
    plan->set = metric_records_add_set(chip.name, plan->inputs, plan->passes);
    for (size_t i = 0; plan->set && i < draft->request_count; i++) {
        metric_records_add_metric(plan->set, &draft->requests[i].metric);
    }
}

static struct chip_plan *find_or_make(struct metric_chip chip, const char *wanted_names)
{
    for (struct chip_plan *known = chip_plans; known; known = known->next) {
        if (strcmp(known->chip, chip.name) == 0) {
            return known;
        }
    }
    struct chip_plan *draft = calloc(1, sizeof *draft);
    if (!draft) {
        metric_warn(METRICS_ARE_OFF "out of memory");
        return NULL;
    }
    snprintf(draft->chip, sizeof draft->chip, "%s", chip.name);
    draft->next = chip_plans;
    chip_plans = draft;
    make_plan(draft, chip, wanted_names);
    return draft;
}

const struct metric_plan *metric_plan_for(struct metric_chip chip, const char *wanted_names)
{
    pthread_mutex_lock(&mutex);
    const struct chip_plan *found = find_or_make(chip, wanted_names);
    pthread_mutex_unlock(&mutex);
    return found && found->plan.set ? &found->plan : NULL;
}
