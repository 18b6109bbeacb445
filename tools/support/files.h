#ifndef TOOLS_SUPPORT_FILES_H
#define TOOLS_SUPPORT_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct file_content {
    char *bytes;
    size_t length;
};

/* "-" is standard input. Complains on failure. Free the bytes. */
bool file_read(const char *path, struct file_content *content);
/* The same for a kind of file that is small. `what` names it, as "a suite file". */
bool file_read_at_most(const char *path, size_t max_bytes, const char *what,
                       struct file_content *content);
/* The same from its start, for one that is open already and stays so. */
bool file_read_descriptor(int descriptor, const char *path, struct file_content *content);

/* For a file of any size, which is then read-only. Complains on failure. Unmap it either way. */
bool file_map(const char *path, struct file_content *content);
void file_unmap(struct file_content content);

/* Like fopen for writing, but a new file is for its owner alone. */
FILE *file_create_private(const char *path);

enum file_access {
    FILE_PRIVATE = 0600,
    /* As far as the umask allows. */
    FILE_SHARED = 0666,
};

/* Returns NULL, or why the file must not be kept. */
typedef const char *file_writer(const void *subject, FILE *stream);
/* The file appears whole or not at all. Complains on failure. */
bool file_save(const char *path, enum file_access access, file_writer *write, const void *subject);

/*
 * Creates an empty file in TMPDIR or one of the usual folders, and returns it open, or -1. Given a
 * place of PATH_MAX bytes for its path, it is a small file for a command that we run: room is
 * claimed for it, and it is kept out of the working folder. With NULL it has no name, and may grow
 * large.
 */
int file_create_temporary(char *path);

bool file_is_folder(const char *path);
/* A pipe, socket or device. One that was found in a folder is not opened, as that may block. */
bool file_is_special(const char *path);

#endif
