/* The comparison's `notes` and `machine` tables, which fill while the inputs are read. */
#ifndef TOOLS_COMPARE_REMARKS_H
#define TOOLS_COMPARE_REMARKS_H

#include "tools/compare/study.h"

/* How an input was read. */
#define REMARK_INPUT "input"
/* These make the comparison incomplete. */
#define REMARK_FAILURE "failure"
#define REMARK_NOTE "note"

void remarks_start(struct study *study);
/* The side may be NULL. The same remark is kept once. */
__attribute__((format(printf, 4, 5))) void remarks_add(struct study *study, const char *kind,
                                                       const struct side *side, const char *format,
                                                       ...);
/* The facts are NULL where they are not known. */
void remarks_add_machine(struct study *study, const char *input, const char *const *facts);
/* Adds what can be said only of all inputs together. */
void remarks_finish(struct study *study);

/* "1 run", "3 runs". */
const char *counted(struct pool *pool, size_t count, const char *noun);

#endif
