/* The rules that make up the findings table. docs/findings.md describes each. */
#ifndef TOOLS_ANALYZE_FINDING_RULES_H
#define TOOLS_ANALYZE_FINDING_RULES_H

#include "tools/table/table.h"

struct finding {
    const char *rule;
    const struct profile_frame *site;
    /* The most that the remedy could save. */
    struct cell saves_ns;
    /* What happened, then what to do. */
    const char *message;
};

struct review {
    const struct process *process;
    /* Gets the messages. */
    struct pool *pool;
    LIST(struct finding) findings;
};

/* These add to the findings. `sites` is what site_numbers_of gives. */
void findings_in_paging(struct review *review, const size_t *sites);
void findings_in_calls(struct review *review, const size_t *sites);
void findings_in_imports(struct review *review);
void findings_in_mappings(struct review *review, const size_t *sites);

#endif
