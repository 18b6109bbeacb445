/*
 * The user's own folder for recordings that must stay out of a program's working folder. Their
 * names begin with a tag, which stands for the folder that their profiles are meant for.
 */
#ifndef PRELOAD_SUPPORT_STATE_FOLDER_H
#define PRELOAD_SUPPORT_STATE_FOLDER_H

#include <limits.h>
#include <stdbool.h>

#define STATE_VARIABLE "XDG_STATE_HOME"

enum state_folder {
    /* A cluster's nodes share it, so it outlasts a job. */
    STATE_IN_HOME,
    STATE_IN_VAR_TMP,
    STATE_FOLDER_COUNT,
};

enum {
    STATE_TAG_BYTES = sizeof "0123456789abcdef."
};

/* Call before the others, which are then safe in signal handlers. */
void state_folder_read_environment(void);
/* Gives the path, and whether that is a folder which only we can write to. */
bool state_folder_find(enum state_folder which, char path[PATH_MAX]);
/* The same, after making it if need be. */
bool state_folder_make(enum state_folder which, char path[PATH_MAX]);
/* `folder` is absolute and has no links. */
void state_folder_tag(const char *folder, char tag[STATE_TAG_BYTES]);

#endif
