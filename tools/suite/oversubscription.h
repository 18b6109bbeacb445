/* Variants such as "uvm@110%", whose footprint is that share of the free device memory. */
#ifndef TOOLS_SUITE_OVERSUBSCRIPTION_H
#define TOOLS_SUITE_OVERSUBSCRIPTION_H

#include "tools/suite/suite.h"

/* Adds one for each variant and percentage, left out for now. */
void oversubscription_add_variants(struct suite *suite);
/* Takes in those whose original has used managed memory. Complains if none has. */
bool oversubscription_choose_variants(struct suite *suite);
/* From the original's first good run of the benchmark; 0 if there is none. */
int64_t oversubscription_footprint(const struct suite *suite, const struct step *step);

#endif
