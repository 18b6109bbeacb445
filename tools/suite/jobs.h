/* One build or one run, each in a worker. Their output goes to the step's folder. */
#ifndef TOOLS_SUITE_JOBS_H
#define TOOLS_SUITE_JOBS_H

#include "tools/suite/suite.h"

struct step_outcome job_build(const struct suite *suite, const struct step *step);
/* The footprint serves only a variant that has memory held back. */
struct step_outcome job_run(const struct suite *suite, const struct step *step,
                            int64_t footprint_bytes);

#endif
