/* On standard error: a line for each run, or on a terminal a bar, and lines for failures. */
#ifndef TOOLS_SUITE_PROGRESS_H
#define TOOLS_SUITE_PROGRESS_H

#include "tools/suite/suite.h"

void progress_start(size_t step_count);
/* `activity` is such as "building". */
void progress_show(const struct step *step, const char *activity);
void progress_redraw(void);
void progress_finish_step(const struct step *step, const struct step_outcome *outcome);
void progress_stop(void);

/* Such as "uvm bfs run-2". */
const char *progress_label(struct pool *pool, const struct step *step);

#endif
