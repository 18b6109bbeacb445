/* A process's series as counter events of the Trace Event Format. */
#ifndef TOOLS_RENDER_COUNTER_TRACKS_H
#define TOOLS_RENDER_COUNTER_TRACKS_H

#include "tools/profile/profile.h"

#include <jansson.h>

/* Takes over the arguments. */
typedef void counter_writer(void *context, const char *phase, const char *name, int64_t ns,
                            json_t *arguments);

void counter_tracks_write(const struct process *process, counter_writer *write, void *context);

#endif
