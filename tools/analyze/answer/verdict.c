/* The sentences before the leads: what limits a GPU, and whether anything is wrong at all. */
#include "tools/analyze/answer/answer.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/profile/spill.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

enum {
    BUSY_GPU_PERCENT = 50,
    MOST_PERCENT = 50,
    MOST_CAUSES = 3,
    CROWDED_PERCENT = 20,
};

/* What the host was doing while a GPU had no work. */
enum cause {
    IN_LAUNCHES,
    IN_COPIES,
    IN_WAITS,
    IN_OTHER_CALLS,
    IN_BLOCKING_CALLS,
    IN_OWN_CODE,
    CAUSE_COUNT,
};

static const char *const cause_names[CAUSE_COUNT] = {
    [IN_LAUNCHES] = "launches",
    [IN_COPIES] = "copies",
    [IN_WAITS] = "waits",
    [IN_OTHER_CALLS] = "other GPU calls",
    [IN_BLOCKING_CALLS] = "blocking calls",
    [IN_OWN_CODE] = "its own code",
};

static void say(struct answer *answer, const char *sentence)
{
    answer->verdict =
        answer->verdict ? pool_format(&answer->pool, "%s %s", answer->verdict, sentence) : sentence;
}

/* "a", "a and b", "a, b and c" */
static const char *enumerate(struct pool *pool, const char *list, const char *item, bool is_last)
{
    return is_last && list ? pool_format(pool, "%s and %s", list, item)
                           : text_join(pool, list, item);
}

static double share_of(const struct answer_split *split, const char *category)
{
    for (size_t i = 0; i < split->parts.count; i++) {
        if (text_equals(split->parts.items[i].category, category)) {
            return percent_of(split->parts.items[i].ns, split->total_ns);
        }
    }
    return 0;
}

static double busy_share(const struct answer_split *gpu)
{
    return 100 - share_of(gpu, "idle") - share_of(gpu, "unknown");
}

bool answer_has_busy_gpus(const struct answer *answer)
{
    bool has = answer->splits.count > 0 && answer->splits.items[0].is_gpu;

    for (size_t i = 0; i < answer->splits.count && answer->splits.items[i].is_gpu; i++) {
        const struct answer_split *gpu = &answer->splits.items[i];
        has &= busy_share(gpu) >= BUSY_GPU_PERCENT &&
               percent_of(gpu->total_ns, answer->wall_ns) >= ANSWER_LARGE_PERCENT;
    }
    return has;
}

/* "The GPUs are 80 and 85% busy" */
static const char *describe_gpus(struct answer *answer, size_t count, bool are_busy)
{
    struct pool *pool = &answer->pool;
    bool is_one = count == 1 && text_starts_with(answer->splits.items[0].subject, "GPU");
    const char *shares = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct answer_split *gpu = &answer->splits.items[i];
        double share = are_busy ? busy_share(gpu) : share_of(gpu, "idle");
        shares = enumerate(pool, shares, pool_format(pool, "%.0f", share), i + 1 == count);
    }
    return pool_format(pool, "The %s %s%% %s", is_one ? "GPU is" : "GPUs are", shares,
                       are_busy ? "busy" : "idle");
}

static enum cause cause_of(const struct process *process, const struct profile_gpu_idle *idle)
{
    const struct profile_call *call = process_idle_call(process, idle);

    if (!call) {
        return idle->blocking != MISSING ? IN_BLOCKING_CALLS : IN_OWN_CODE;
    }
    if (call_has(call, CALL_LAUNCHES | CALL_LAUNCHES_GRAPH)) {
        return IN_LAUNCHES;
    }
    if (call_has(call, CALL_GIVES_GPU_WORK)) {
        return IN_COPIES;
    }
    return call_has(call, CALL_WAITS_FOR_GPU) ? IN_WAITS : IN_OTHER_CALLS;
}

/* ", while the host is in launches (16.1 ms) and waits (176 us)"; empty if that is not known. */
static const char *describe_causes(struct pool *pool, const struct profile *profile)
{
    int64_t ns[CAUSE_COUNT] = {0};
    const char *texts[MOST_CAUSES];
    const char *list = NULL;
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = spill_fetch(profile, i);
        for (size_t j = 0; j < process->gpu_idle.count; j++) {
            const struct profile_gpu_idle *idle = &process->gpu_idle.items[j];
            if (process_idle_path(process, idle) != MISSING) {
                ns[cause_of(process, idle)] = amount_sum(ns[cause_of(process, idle)], idle->ns);
            }
        }
    }
    for (int64_t least_ns = 0; count < MOST_CAUSES; count++) {
        int largest = 0;
        for (int cause = 1; cause < CAUSE_COUNT; cause++) {
            largest = ns[cause] > ns[largest] ? cause : largest;
        }
        if (ns[largest] <= least_ns) {
            break;
        }
        least_ns = count == 0 ? ns[largest] / 200 : least_ns;
        texts[count] =
            pool_format(pool, "%s (%s)", cause_names[largest], units_time(pool, ns[largest]));
        ns[largest] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        list = enumerate(pool, list, texts[i], i + 1 == count);
    }
    return list ? pool_format(pool, ", while the host is in %s", list) : "";
}

/* Returns whether they are all mostly busy, as they are if there are none. */
static bool judge_gpus(struct answer *answer, const struct profile *profile,
                       const struct answer_lead *finding)
{
    struct pool *pool = &answer->pool;
    bool are_busy = true;
    bool are_idle = true;
    double startup_percent = 100;
    size_t count = 0;

    for (; count < answer->splits.count && answer->splits.items[count].is_gpu; count++) {
        const struct answer_split *gpu = &answer->splits.items[count];
        double own_startup_percent = gpu->startup_ns / SPANS_IN_LONG_STARTUP > gpu->total_ns
                                         ? percent_of(gpu->startup_ns, answer->wall_ns)
                                         : 0;
        are_busy &= busy_share(gpu) >= BUSY_GPU_PERCENT;
        are_idle &= share_of(gpu, "idle") > BUSY_GPU_PERCENT;
        startup_percent =
            own_startup_percent < startup_percent ? own_startup_percent : startup_percent;
    }
    if (count == 0) {
        return true;
    }
    if (startup_percent >= MOST_PERCENT) {
        say(answer,
            pool_format(pool, "Start-up, before the GPU's first work, is %.0f%% of the run.",
                        startup_percent));
    }
    bool is_explained = finding &&
                        percent_of(finding->ns, answer->wall_ns) >= ANSWER_LARGE_PERCENT &&
                        !text_equals(finding->rule, "start-up");
    if (answer_has_busy_gpus(answer) && !is_explained) {
        say(answer, pool_format(pool, "%s.", describe_gpus(answer, count, true)));
    } else if (are_idle && !is_explained) {
        say(answer, pool_format(pool, "%s%s.", describe_gpus(answer, count, false),
                                describe_causes(pool, profile)));
    }
    return are_busy && startup_percent < MOST_PERCENT;
}

static void say_if_crowded(struct answer *answer)
{
    for (size_t i = 0; i < answer->splits.count; i++) {
        if (share_of(&answer->splits.items[i], "runnable") >= CROWDED_PERCENT &&
            answer->leads.count > 0) {
            say(answer,
                "Threads had to wait for a CPU, which makes every line slower: the machine was "
                "busy, or they outnumber its cores.");
            return;
        }
    }
}

/* The rules see nothing of time that is at no line, nor of the cause of most waits. */
static bool lines_explain_most(const struct answer *answer, const struct table *lines)
{
    int64_t ns = 0;

    for (size_t i = 0; i < lines->rows.count; i++) {
        struct row row = {lines, lines->rows.items[i]};
        if (cell_number(cell_in(row, "blocked_ns")) <= cell_number(cell_in(row, "cpu_self_ns"))) {
            ns = amount_sum(ns, cell_number(cell_in(row, "wall_ns")));
        }
    }
    return percent_of(ns, answer->wall_ns) > MOST_PERCENT;
}

void answer_add_verdict(struct answer *answer, struct table_cache *tables)
{
    const struct profile *profile = tables->profile;
    const struct answer_lead *first = answer->leads.count > 0 ? &answer->leads.items[0] : NULL;
    bool has_saving = first && first->rule && first->ns != MISSING;
    bool is_clear = judge_gpus(answer, profile, has_saving ? first : NULL);

    /* That no rule trips means little for a part of a run, or one too short to have a hot line. */
    for (size_t i = 0; i < profile->processes.count; i++) {
        is_clear &=
            !profile->processes.items[i].is_filtered && profile->processes.items[i].sample_hz != 0;
    }
    is_clear &= answer_has_busy_gpus(answer) ||
                lines_explain_most(answer, table_cache_get(tables, "lines"));
    if (is_clear && first && !first->rule && answer->splits.count > 0) {
        bool has_fault = answer->leads.items[answer->leads.count - 1].rule != NULL;
        say(answer,
            pool_format(&answer->pool, "%s rule would save %d%% of the run.",
                        has_fault ? "No" : "Nothing looks wrong: no", ANSWER_LEAST_PERCENT));
    }
    say_if_crowded(answer);
}
