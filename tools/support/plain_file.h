/* Any input as a file that can seek, and whose text, if it is text, is UTF-8. */
#ifndef TOOLS_SUPPORT_PLAIN_FILE_H
#define TOOLS_SUPPORT_PLAIN_FILE_H

/*
 * "-" is standard input. Pipes and UTF-16 are copied to a temporary file. Returns a descriptor, or
 * complains and returns -1.
 */
int plain_file_open(const char *path);

#endif
