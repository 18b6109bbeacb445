/* What the shim tells the user: one line each, with cause and remedy. Safe in signal handlers. */
#ifndef PRELOAD_STATE_NOTES_H
#define PRELOAD_STATE_NOTES_H

#include <stdatomic.h>
#include <stdbool.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* Goes under the report. */
PRINTF_LIKE void note_add(const char *format, ...);
/* Is kept in the profile, and printed at once unless rank 0 speaks for this process. */
PRINTF_LIKE void note_warn(const char *format, ...);
/* The same, but not printed if an earlier process of the run has said it. */
PRINTF_LIKE void note_bad_setting(const char *format, ...);

#define NOTE_ONCE(...)                                                                             \
    do {                                                                                           \
        static atomic_flag said = ATOMIC_FLAG_INIT;                                                \
        if (!atomic_flag_test_and_set(&said)) {                                                    \
            note_add(__VA_ARGS__);                                                                 \
        }                                                                                          \
    } while (0)

/* Remembers which file is stderr. With a copy, it stays in reach if the program closes it. */
void notes_find_stderr(bool keep_copy);
/* The program is closing stderr. If that is a pipe, its reader may be waiting for the end. */
void notes_let_go_of_pipe(void);
/*
 * A descriptor for the run's stderr, or -1. A descendant's own is not used if it was redirected
 * within the run. Close the descriptor if it is new.
 */
int notes_open_stderr(bool *is_new);
void notes_mute_bad_settings(void);
/* The child of a fork has closed the copy, whose number will go to another file of ours. */
void notes_restart_in_child(void);

#endif
