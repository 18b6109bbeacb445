/* Which runs are still to be done, and in what order. */
#ifndef TOOLS_SUITE_PLAN_H
#define TOOLS_SUITE_PLAN_H

#include "tools/suite/suite.h"

/* In the folder of a pass for GPU metrics: the list that it was made for. */
#define PLAN_METRICS_FILE "metrics.txt"

/* Free the steps' items. */
struct plan {
    LIST(struct step) steps;
    /* Runs that earlier calls have finished, and how many of them are not ok. */
    size_t kept;
    size_t kept_failures;
};

/* For the variants that have memory held back, or for the others. */
struct plan plan_make(const struct suite *suite, bool oversubscribed);
/* False if the step has no result. */
bool plan_status_of(const struct suite *suite, const struct step *step, enum run_status *status);
/* What --dry-run shows. */
void plan_print(const struct suite *suite, const struct plan *plan);

#endif
