/* The text of the source files that a profile's frames name, where it is what was measured. */
#ifndef TOOLS_SOURCE_SOURCE_FILES_H
#define TOOLS_SOURCE_SOURCE_FILES_H

#include "tools/profile/profile.h"

enum source_state {
    /* These three have text. */
    SOURCE_AS_MEASURED,
    /* As at the run, but saved after the program was built, so perhaps not what ran. */
    SOURCE_NEWER,
    /* The profile has no fingerprint of it, but it is in one of the profile's source_folders. */
    SOURCE_UNCHECKED,
    SOURCE_CHANGED,
    SOURCE_MISSING,
    /* The profile has no fingerprint of it, so it is not read. */
    SOURCE_UNKNOWN,
};

struct source_files;

/* Reads nothing until it is asked. The profile may be spilled, and must outlive this. */
struct source_files *source_files_open(const struct profile *profile);
void source_files_close(struct source_files *files);

/* In all of these, `file` is a frame's, and may be NULL. */
enum source_state source_files_state(struct source_files *files, const char *file);
/* 0 for a file without text. */
int64_t source_files_line_count(struct source_files *files, const char *file);
/*
 * Lines count from 1. The text is plain UTF-8 of at most about 500 bytes, with blanks for tabs and
 * none at its end, and lasts until the files are closed. NULL if there is no such line to show.
 */
const char *source_files_line(struct source_files *files, const char *file, int64_t line);

/* One note on all the files asked for so far, without "Note: ". NULL if all are as measured. */
const char *source_files_note(struct source_files *files);

#endif
