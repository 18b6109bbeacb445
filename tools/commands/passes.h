/* `profshim run --passes`: one run for each group of events, merged into the first. */
#ifndef TOOLS_COMMANDS_PASSES_H
#define TOOLS_COMMANDS_PASSES_H

#include "tools/launch/launcher.h"

/* Stops after a pass that is killed, or exits otherwise than the first. Returns the last one's end.
 */
struct launch_result passes_run(char *const *command);

#endif
