#include "tools/analyze/answer/answer.h"

#include "tools/analyze/own_lines.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LEADS = 3,
    /* Beside those: findings such as a leak, which have no time to compare. */
    MOST_UNTIMED_LEADS = 2,
    /* A line with fewer may be hot by chance. */
    LEAST_SAMPLES = 5,
    LEAST_LINE_NS = 10 * 1000 * 1000,
};

static struct profile_frame site_of(struct row row)
{
    struct profile_frame site = {
        .function = text_in(row, "function"),
        .file = text_in(row, "file"),
        .line = cell_amount(cell_in(row, "line")),
        .function_line = MISSING,
        .module = text_in(row, "module"),
        .offset = cell_amount(cell_in(row, "offset")),
    };

    site.function = frame_is_a_place(&site) ? site.function : NULL;
    return site;
}

static bool has_lead_at(const struct answer *answer, const struct profile_frame *site)
{
    for (size_t i = 0; i < answer->leads.count && site->function; i++) {
        const struct profile_frame *other = &answer->leads.items[i].site;
        if (text_equals(other->function, site->function) && text_equals(other->file, site->file) &&
            other->line == site->line && other->offset == site->offset) {
            return true;
        }
    }
    return false;
}

static void add_finding(struct answer *answer, struct row row)
{
    const char *message = text_in(row, "message");
    const char *remedy =
        strstr(message, pool_format(&answer->pool, " %s.", text_in(row, "remedy")));
    int length = remedy ? (int)(remedy - message) : (int)strlen(message);

    *LIST_PUSH(answer->leads) = (struct answer_lead){
        .site = site_of(row),
        .rule = text_in(row, "rule"),
        .ns = cell_amount(cell_in(row, "saves_ns")),
        .problem = pool_format(&answer->pool, "%.*s", length, message),
        .remedy = remedy ? remedy + 1 : NULL,
    };
    answer->more_findings--;
}

static void add_timed_findings(struct answer *answer, const struct table *findings)
{
    for (size_t i = 0; i < findings->rows.count && answer->leads.count < MOST_LEADS; i++) {
        struct row row = {findings, findings->rows.items[i]};
        int64_t ns = cell_number(cell_in(row, "saves_ns"));
        if (ns > 0 && (answer->wall_ns == MISSING ||
                       percent_of(ns, answer->wall_ns) >= ANSWER_LEAST_PERCENT)) {
            add_finding(answer, row);
        }
    }
}

static void add_untimed_findings(struct answer *answer, const struct table *findings)
{
    size_t most = answer->leads.count + MOST_UNTIMED_LEADS;

    for (size_t i = 0; i < findings->rows.count && answer->leads.count < most; i++) {
        struct row row = {findings, findings->rows.items[i]};
        if (cell_in(row, "saves_ns").state != CELL_VALUE) {
            add_finding(answer, row);
        }
    }
}

/* The candidates for leads that are no findings. */
struct hot_spots {
    LIST(struct answer_lead) list;
};

/* A finding on a kernel begins with its name, also where no line is known. */
static bool has_lead_on(struct answer *answer, const char *group)
{
    for (size_t i = 0; i < answer->leads.count; i++) {
        if (text_starts_with(answer->leads.items[i].problem,
                             pool_format(&answer->pool, "%s ", group))) {
            return true;
        }
    }
    return false;
}

/* Over the GPUs, which work side by side. Kernels that overlap count once, where that is known. */
static int64_t mean_kernel_ns(const struct table *gpus)
{
    int64_t sum_ns = 0;

    for (size_t i = 0; i < gpus->rows.count; i++) {
        struct row row = {gpus, gpus->rows.items[i]};
        struct cell busy = cell_in(row, "kernel_busy_ns");
        sum_ns = amount_sum(
            sum_ns, cell_number(busy.state == CELL_VALUE ? busy : cell_in(row, "kernel_ns")));
    }
    return gpus->rows.count > 0 ? sum_ns / (int64_t)gpus->rows.count : 0;
}

static void find_kernels(struct answer *answer, struct table_cache *tables, struct hot_spots *spots)
{
    const struct table *groups = table_cache_get(tables, "kernel-groups");
    int64_t kernel_ns = mean_kernel_ns(table_cache_get(tables, "gpus"));
    struct pool *pool = &answer->pool;
    int64_t total_ns = 0;

    for (size_t i = 0; i < groups->rows.count; i++) {
        total_ns = amount_sum(
            total_ns, cell_number(cell_in((struct row){groups, groups->rows.items[i]}, "gpu_ns")));
    }
    for (size_t i = 0; i < groups->rows.count && i < MOST_LEADS; i++) {
        struct row row = {groups, groups->rows.items[i]};
        struct cell share = cell_in(row, "share_pct");
        int64_t calls = cell_number(cell_in(row, "calls"));
        if (share.state != CELL_VALUE || !text_in(row, "group") ||
            has_lead_on(answer, text_in(row, "group"))) {
            continue;
        }
        int64_t ns = amount_scaled(kernel_ns, total_ns, cell_number(cell_in(row, "gpu_ns")));
        *LIST_PUSH(spots->list) = (struct answer_lead){
            .site = site_of(row),
            .ns = answer->wall_ns != MISSING && ns > answer->wall_ns ? answer->wall_ns : ns,
            .problem = pool_format(pool, "%s %s: %.0f%% of the kernels' time, in %s launch%s.",
                                   text_in(row, "group"), i == 0 ? "costs most" : "is next",
                                   share.real, units_count(pool, calls), calls == 1 ? "" : "es"),
        };
    }
}

static const char *describe_line(struct pool *pool, struct row row, bool is_hottest)
{
    const char *callee = text_in(row, "mostly_in");
    int64_t cpu_ns = cell_number(cell_in(row, "cpu_self_ns"));
    double system_percent = percent_of(cell_number(cell_in(row, "system_ns")), cpu_ns);
    const char *subject = is_hottest ? "The hottest line" : "A hot line";

    if (callee && cell_number(cell_in(row, "blocked_ns")) > cpu_ns) {
        return pool_format(pool, "This line waited in %s.", callee);
    }
    if (callee && cell_number(cell_in(row, "api_ns")) > cpu_ns) {
        return pool_format(pool, "This line's time went on %s.", callee);
    }
    if (callee) {
        return pool_format(pool, "%s; %.0f%% of it is in %s.", subject,
                           cell_in(row, "mostly_in_pct").real, callee);
    }
    return system_percent >= 50
               ? pool_format(pool, "%s; %.0f%% of it is in page faults.", subject, system_percent)
               : pool_format(pool, "%s.", subject);
}

/* The function's hot lines are then most likely that loop's. */
static bool has_loop_in(const struct answer *answer, const char *function)
{
    for (size_t i = 0; i < answer->leads.count; i++) {
        const struct answer_lead *lead = &answer->leads.items[i];
        if (text_equals(lead->rule, "scalar-loop") && text_equals(lead->site.function, function)) {
            return true;
        }
    }
    return false;
}

/* A line that waits for the GPU is left out: the kernels say what for. */
static void find_lines(struct answer *answer, struct table_cache *tables, struct hot_spots *spots)
{
    const struct table *lines = table_cache_get(tables, "lines");
    size_t most = spots->list.count + MOST_LEADS;
    bool has_kernels = table_cache_get(tables, "kernel-groups")->rows.count > 0;
    bool is_hottest = true;

    for (size_t i = 0; i < lines->rows.count && spots->list.count < most; i++) {
        struct row row = {lines, lines->rows.items[i]};
        struct answer_lead lead = {.site = site_of(row),
                                   .ns = cell_number(cell_in(row, "wall_ns"))};
        int64_t cpu_ns = cell_number(cell_in(row, "cpu_self_ns"));
        int64_t api_ns = cell_number(cell_in(row, "api_ns"));
        bool is_sampled = cpu_ns >= api_ns && cpu_ns >= cell_number(cell_in(row, "blocked_ns"));
        bool waits_for_gpu =
            has_kernels && api_ns > cpu_ns && cell_number(cell_in(row, "gpu_idle_ns")) < api_ns / 2;
        if (!lead.site.function || lead.ns < LEAST_LINE_NS || waits_for_gpu ||
            (is_sampled && cell_number(cell_in(row, "samples")) < LEAST_SAMPLES)) {
            continue;
        }
        if (!has_lead_at(answer, &lead.site) && !has_loop_in(answer, lead.site.function)) {
            lead.is_estimate = is_sampled;
            lead.problem = describe_line(&answer->pool, row, is_hottest);
            *LIST_PUSH(spots->list) = lead;
        }
        is_hottest &= !is_sampled;
    }
}

static void add_hot_spots(struct answer *answer, struct table_cache *tables)
{
    struct hot_spots spots = {0};
    int least_percent = answer->leads.count > 0 ? ANSWER_LARGE_PERCENT : ANSWER_LEAST_PERCENT;

    find_kernels(answer, tables, &spots);
    /* The verdict says that the GPU is busy, and this with what. */
    if (answer->leads.count == 0 && spots.list.count > 0 && answer_has_busy_gpus(answer)) {
        *LIST_PUSH(answer->leads) = spots.list.items[0];
        spots.list.items[0].ns = 0;
    }
    find_lines(answer, tables, &spots);
    while (answer->leads.count < MOST_LEADS) {
        struct answer_lead *largest = NULL;
        for (size_t i = 0; i < spots.list.count; i++) {
            struct answer_lead *spot = &spots.list.items[i];
            largest = spot->ns > (largest ? largest->ns : 0) ? spot : largest;
        }
        if (!largest || (answer->wall_ns != MISSING &&
                         percent_of(largest->ns, answer->wall_ns) < least_percent)) {
            break;
        }
        if (!has_lead_at(answer, &largest->site)) {
            *LIST_PUSH(answer->leads) = *largest;
        }
        largest->ns = 0;
    }
    free(spots.list.items);
}

struct answer answer_of(struct table_cache *tables)
{
    const struct table *findings = table_cache_get(tables, "findings");
    struct answer answer = {.more_findings = findings->rows.count};

    answer_add_splits(&answer, tables->profile);
    add_timed_findings(&answer, findings);
    add_hot_spots(&answer, tables);
    add_untimed_findings(&answer, findings);
    answer_add_verdict(&answer, tables);
    return answer;
}

void answer_free(struct answer *answer)
{
    free(answer->splits.items);
    free(answer->leads.items);
    pool_free(&answer->pool);
}
