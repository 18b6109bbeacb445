/* Recognises the signal handler of Go's runtime. */
#ifndef PRELOAD_SUPPORT_GO_RUNTIME_H
#define PRELOAD_SUPPORT_GO_RUNTIME_H

#include <signal.h>
#include <stdbool.h>

/* It asks the loader, but only about an action with Go's flags and mask. */
bool go_runtime_owns(const struct sigaction *action);

#endif
