/* Finds the benchmarks, and pairs them across variants by their relative paths. */
#ifndef TOOLS_SUITE_DISCOVERY_H
#define TOOLS_SUITE_DISCOVERY_H

#include "tools/suite/suite.h"

/* Fills in the suite's benchmarks. Complains if there are none, or if they cannot be run. */
bool discovery_find_benchmarks(struct suite *suite);
bool discovery_variant_has(const struct variant *variant, const char *benchmark);
/* Whether the two run the benchmark in the very same folder. */
bool discovery_share_folder(const struct variant *one, const struct variant *other,
                            const char *benchmark);

#endif
