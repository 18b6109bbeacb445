/* Carries a suite out. */
#ifndef TOOLS_SUITE_RUNNER_H
#define TOOLS_SUITE_RUNNER_H

#include "tools/suite/suite.h"

enum runner_result {
    RUNNER_ALL_OK,
    RUNNER_SOME_FAILED,
    /* By an interruption, or because results cannot be saved. It has said which. */
    RUNNER_STOPPED,
};

/* The results folder must be open. */
enum runner_result runner_run(struct suite *suite);

#endif
