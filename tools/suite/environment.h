/* The variables that builds and runs get. */
#ifndef TOOLS_SUITE_ENVIRONMENT_H
#define TOOLS_SUITE_ENVIRONMENT_H

#include "tools/suite/suite.h"

/* Runs start in other folders, so relative paths to libraries and catalogs are made absolute. */
void environment_anchor_paths(struct pool *pool);
void environment_apply(const struct variant *variant);
/* The user's PROFSHIM_ settings that change what is measured, as NAME=value. */
struct words environment_settings(struct pool *pool);
/*
 * Has the shim preloaded into the command, with profiles going to the folder, and puts the suite's
 * launcher before it. Complains and returns no words on failure.
 */
struct words environment_prepare_run(struct pool *pool, const struct suite *suite,
                                     const struct step *step, const char *profiles_folder);

#endif
