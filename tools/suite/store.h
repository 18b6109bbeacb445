/* Looks after the results folder: whose it is, and whether its runs fit with the new ones. */
#ifndef TOOLS_SUITE_STORE_H
#define TOOLS_SUITE_STORE_H

#include "tools/suite/suite.h"

/* All of these complain on failure. This one changes nothing. */
bool store_check(const struct suite *suite);
/* Creates and checks the folder, and keeps other suites out until this process ends. */
bool store_open(const struct suite *suite);
/* Describes the suite and the variants that are not left out. */
bool store_save_plan(const struct suite *suite);

#endif
