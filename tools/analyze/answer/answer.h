/* What a report opens with: where the time went, and the lines to change. Every output shares it.
 */
#ifndef TOOLS_ANALYZE_ANSWER_ANSWER_H
#define TOOLS_ANALYZE_ANSWER_ANSWER_H

#include "tools/analyze/tables/cache.h"

/* Shares of the wall time. */
enum {
    /* A smaller finding stays in its table. */
    ANSWER_LEAST_PERCENT = 1,
    /* A finding this large is the answer by itself, and only a line as large goes beside it. */
    ANSWER_LARGE_PERCENT = 10,
};

struct answer_part {
    /* As the `time` table has it, or "start-up"; and in words, such as "waiting for the GPU". */
    const char *category;
    const char *label;
    int64_t ns;
};

/* A GPU's span or a thread's life, or several added up. */
struct answer_split {
    /* Such as "GPU 0 (H100)" or "Main thread". */
    const char *subject;
    bool is_gpu;
    int64_t total_ns;
    /* Before a single GPU's span; otherwise missing. */
    int64_t startup_ns;
    /* They add up to the total. A thread's go largest first. */
    LIST(struct answer_part) parts;
};

/* A finding, or else a line or a kernel that takes much of the time. */
struct answer_lead {
    /* Its function is NULL where the place is not known. */
    struct profile_frame site;
    /* NULL unless it is a finding. */
    const char *rule;
    /* What a finding could save at most, or what the others took. May be missing. */
    int64_t ns;
    /* That rests on samples. */
    bool is_estimate;
    /* Sentences, with their full stops. Only a finding has a remedy. */
    const char *problem;
    const char *remedy;
};

struct answer {
    /* The longest of the processes', to which the leads' times compare. May be missing. */
    int64_t wall_ns;
    LIST(struct answer_split) splits;
    /* Optional: sentences that go before the leads, such as that no rule found anything. */
    const char *verdict;
    LIST(struct answer_lead) leads;
    /* Those of the findings table that are not among the leads. */
    size_t more_findings;
    struct pool pool;
};

/* It borrows texts from the tables. */
struct answer answer_of(struct table_cache *tables);
void answer_free(struct answer *answer);

/* Steps of answer_of: the first, which also sets wall_ns, and the last. */
void answer_add_splits(struct answer *answer, const struct profile *profile);
void answer_add_verdict(struct answer *answer, struct table_cache *tables);
/* There are some, and all have work for most of their spans, which are a good part of the run. */
bool answer_has_busy_gpus(const struct answer *answer);

/* 0 unless both are known. */
static inline double percent_of(int64_t part, int64_t whole)
{
    return part > 0 && whole > 0 ? 100 * (double)part / (double)whole : 0;
}

#endif
