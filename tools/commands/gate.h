/* --fail-above */
#ifndef TOOLS_COMMANDS_GATE_H
#define TOOLS_COMMANDS_GATE_H

#include "tools/compare/comparison.h"

#include <stdio.h>

/* From the best to the worst. */
enum gate_result {
    GATE_PASSED,
    GATE_REGRESSED,
    /* A pair has no ratio, or there is no pair. */
    GATE_UNDECIDED,
};

/* Names each pair that is beyond the percentage. */
enum gate_result gate_judge(const struct comparison *comparison, double percent, FILE *stream);

#endif
