/*
 * Hides what setenv has done to the layout of the environment. Programs look for the auxiliary
 * vector after the list, and overwrite everything up to its last variable to set their title.
 */
#ifndef PRELOAD_PROCESS_ENVIRONMENT_H
#define PRELOAD_PROCESS_ENVIRONMENT_H

/* Call before main, with the list that the kernel made. */
void environment_restore_layout(char **original);

#endif
