/* Programs that only start others, by name. */
#ifndef PRELOAD_SUPPORT_PROGRAMS_H
#define PRELOAD_SUPPORT_PROGRAMS_H

#include <stdbool.h>

bool program_is_shell(const char *program);
bool program_is_launcher(const char *program);

#endif
