/*
 * The rules that make up the findings table; docs/findings.md describes each. Rules that need the
 * same facts about a site share a file, which gathers those and has a table of its rules. A new
 * rule is one entry in that table, and one function.
 */
#ifndef TOOLS_ANALYZE_FINDINGS_RULES_H
#define TOOLS_ANALYZE_FINDINGS_RULES_H

#include "tools/table/table.h"

enum {
    /* For tiny-copies, of calls and of directives. */
    MAX_TINY_COPY_BYTES = 16 << 10
};

struct finding {
    const char *rule;
    /* NULL if the place is not known. */
    const struct profile_frame *site;
    /* The most that the remedy could save. Empty for a problem that costs no time. */
    struct cell saves_ns;
    /* What happened, and what to do: a sentence each, without its full stop. */
    const char *problem;
    const char *remedy;
    /* Optional: one more such sentence. */
    const char *remark;
};

/* The judging of one process. */
struct review {
    const struct process *process;
    /* For each path, the position of the first frame that is at its line of the user's own. */
    const size_t *sites;
    /* Gets the findings' texts. */
    struct pool *pool;
    LIST(struct finding) findings;
    /* For each of its gpu_idle items; NULL unless they are charged. See idle_claims.h. */
    bool *is_idle_claimed;
};

struct rule {
    const char *name;
    /* The least that trips it, of whatever its function counts. */
    int64_t threshold;
    const char *remedy;
    /* If it trips, sets the finding's problem. The rule, site and remedy are filled in already. */
    void (*check)(const struct review *review, void *facts, int64_t threshold,
                  struct finding *finding);
};

static inline const struct profile_frame *review_line(const struct review *review, int64_t path)
{
    return &review->process->frames.items[review->sites[path]];
}

/* Tries the rules in order, up to one without a name. `facts` is what their functions expect. */
static inline void review_site(struct review *review, const struct rule *rules,
                               const struct profile_frame *site, void *facts)
{
    for (const struct rule *rule = rules; rule->name; rule++) {
        struct finding finding = {.rule = rule->name, .site = site, .remedy = rule->remedy};
        rule->check(review, facts, rule->threshold, &finding);
        if (finding.problem) {
            *LIST_PUSH(review->findings) = finding;
        }
    }
}

void findings_in_paging(struct review *review);
/* These four claim the GPUs' idle time, in this order. */
void findings_in_mappings(struct review *review);
void findings_in_calls(struct review *review);
void findings_in_gpu_time(struct review *review);
void findings_in_idle_time(struct review *review);
void findings_in_loops(struct review *review);
void findings_in_kernels(struct review *review);
void findings_in_host_time(struct review *review);

#endif
