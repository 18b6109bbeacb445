/*
 * A profile keeps no source text, only each file's size and CRC. A file is shown only if it has
 * those, so a profile from somebody else can bring up nothing that its maker did not have.
 */
#ifndef TOOLS_SOURCE_FINGERPRINT_H
#define TOOLS_SOURCE_FINGERPRINT_H

#include "tools/profile/profile.h"

/*
 * Reads a source file, and gives its size and CRC. False, with nothing to free, unless it is a
 * plain file of a size that a source can have. Otherwise free the bytes.
 */
bool fingerprint_read(const char *path, struct file_content *content, struct profile_source *print);
/* Whether it was saved after that time, as opposed to copied or checked out with its folder. */
bool fingerprint_was_saved_after(const char *path, int64_t unix_ns);

#endif
