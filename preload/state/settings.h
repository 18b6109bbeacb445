/* The PROFSHIM_ variables, read once at start-up. A bad one is reported and its default used. */
#ifndef PRELOAD_STATE_SETTINGS_H
#define PRELOAD_STATE_SETTINGS_H

#include "include/settings_table.h"

#include <stdbool.h>

enum setting {
#define ENUMERATE(variable, flag, placeholder, help) SETTING_##variable,
    SETTINGS_TABLE(ENUMERATE)
#undef ENUMERATE
    SETTING_COUNT
};

void settings_read(void);

/* Our own copy, or NULL when the variable is unset or empty. */
const char *settings_text(enum setting setting);
unsigned settings_sample_hz(void);
/* 0 is off. */
unsigned settings_interval_ms(void);
unsigned settings_max_mappings(void);
/* For a setting with two values: whether it has the one that is not the default. */
bool settings_is_on(enum setting setting);

#endif
