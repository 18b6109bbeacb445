/* Whether what happens now is counted. A program can be asked to say when. */
#ifndef PRELOAD_STATE_CAPTURE_H
#define PRELOAD_STATE_CAPTURE_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_bool capture_paused;

static inline bool capture_is_on(void)
{
    return !atomic_load_explicit(&capture_paused, memory_order_relaxed);
}

/* If `asked`, nothing counts until the program switches capture on. */
void capture_start(bool asked);
/* Writes the state to a new recording. */
void capture_describe(void);
bool capture_was_asked(void);
/* True if that changed anything, which it does only when asked. */
bool capture_switch(bool on);

#endif
