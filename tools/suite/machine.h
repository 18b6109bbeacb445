/* What the results say about where they were measured. */
#ifndef TOOLS_SUITE_MACHINE_H
#define TOOLS_SUITE_MACHINE_H

#include "tools/suite/suite.h"

void machine_describe(struct suite *suite);

#endif
