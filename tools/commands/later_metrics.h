/* `--metrics`: gives a profile other CPU metrics than those that it was made with. */
#ifndef TOOLS_COMMANDS_LATER_METRICS_H
#define TOOLS_COMMANDS_LATER_METRICS_H

#include "tools/commands/catalog_choice.h"
#include "tools/profile/profile.h"

/* Says which metrics lack events. Complains on failure, and returns an exit status. */
int later_metrics_apply(struct profile *profile, const char *list, struct catalog_choice choice);

#endif
