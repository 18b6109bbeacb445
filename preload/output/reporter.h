/* Runs the profshim tool, unseen by the program: no SIGCHLD, no child to wait for. */
#ifndef PRELOAD_OUTPUT_REPORTER_H
#define PRELOAD_OUTPUT_REPORTER_H

#include <stdbool.h>
#include <stddef.h>

/* Finds the tool, beside the library or in ../bin. Call at start-up. */
void reporter_prepare(void);
/* The full path of libprofshim.so. */
const char *reporter_library_path(void);
bool reporter_is_this_program(void);

/* Reports on this process. Safe in signal handlers. */
void reporter_report_own(void);
/* Reports on, or removes, what this process recorded before an exec. The report may be left to
 * `profshim run`. */
void reporter_report_earlier(const char *recording_path, bool leaves_report);

/*
 * Runs a command of a few words, ended by NULL, and gives its output as a text. Returns NULL, or
 * the cause of a failure. Safe in any thread.
 */
const char *reporter_ask(const char *const *words, char *answer, size_t capacity);

#endif
