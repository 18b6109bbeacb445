/* Programs that only start others, by name. */
#ifndef TOOLS_SUPPORT_PROGRAMS_H
#define TOOLS_SUPPORT_PROGRAMS_H

#include <stdbool.h>

bool program_is_shell(const char *name);
bool program_is_launcher(const char *name);

#endif
