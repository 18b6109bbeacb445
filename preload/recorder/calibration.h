/* Measures what an empty call costs in hardware events, for thread/overhead.h to leave out. */
#ifndef PRELOAD_RECORDER_CALIBRATION_H
#define PRELOAD_RECORDER_CALIBRATION_H

#include "include/recording_format.h"

/* For start-up, once the process is being measured. They do nothing without hardware events. */
void calibrate(enum call_kind kind, void (*make_empty_call)(void));
/* The same for regions and API calls. */
void calibrate_common_kinds(void);

#endif
