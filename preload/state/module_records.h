/*
 * The records of the modules that call paths pass through. The tool reads names from a module's
 * file, so the recording gets a copy of one that the tool might not find. Safe in signal handlers.
 */
#ifndef PRELOAD_STATE_MODULE_RECORDS_H
#define PRELOAD_STATE_MODULE_RECORDS_H

#include "include/recording_format.h"

/* 0 for code outside any file, and when the recording is full. */
record_ref module_records_add(uint16_t number);
/* For the child of a fork, whose recording starts empty. */
void module_records_forget(void);

/* For samples to call, since the process may be killed. It looks for lost files ever more rarely.
 */
void module_records_check_now_and_then(void);
void module_records_check_at_exit(void);
/* Both go between modules_begin_unload and modules_end_unload. */
void module_records_before_unload(void);
void module_records_after_unload(void);

#endif
