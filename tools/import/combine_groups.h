/* Joins the runs of ocount that counted different events of one command. */
#ifndef TOOLS_IMPORT_COMBINE_GROUPS_H
#define TOOLS_IMPORT_COMBINE_GROUPS_H

#include "tools/profile/profile.h"

void combine_rotated_groups(struct profile *profile);

#endif
