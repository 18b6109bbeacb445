/* What one line of a CRAY_ACC_DEBUG log says. */
#ifndef TOOLS_IMPORT_CRAY_MESSAGE_H
#define TOOLS_IMPORT_CRAY_MESSAGE_H

#include "tools/import/text/slice.h"

enum cray_direction {
    CRAY_TO_DEVICE,
    CRAY_TO_HOST,
    CRAY_DIRECTIONS,
};

/* With the members that each sets. */
enum cray_kind {
    /* The program's own output. */
    CRAY_FOREIGN,
    /* The runtime's, but of no use. */
    CRAY_OTHER,
    /* Begins like one of those below, and does not end like it. */
    CRAY_DAMAGED,
    CRAY_RUN_START,
    /* number */
    CRAY_DEVICE,
    /* Level 1: moved, file, line */
    CRAY_TRANSFER,
    /* file, line */
    CRAY_TRANSFER_START,
    /* moved */
    CRAY_TRANSFER_END,
    /* Level 2: name, bytes, allocates, frees, copies */
    CRAY_ACTIONS,
    /* name */
    CRAY_VARIABLE,
    /* device */
    CRAY_ALLOCATED,
    /* number (the index), host, bytes, device */
    CRAY_ADD,
    /* number */
    CRAY_FOUND,
    /* number, device */
    CRAY_REMOVE,
    /* direction, device, bytes */
    CRAY_COPY,
    /* name, file, line */
    CRAY_KERNEL,
    /* file, line */
    CRAY_WAIT,
    /* name (all of the text), number (the index of the entry in the way, or missing) */
    CRAY_ERROR,
    /* name (all of the text) */
    CRAY_NOT_PRESENT,
};

struct cray_message {
    /* What stands before "ACC:", and the text of cray_acc_set_debug_global_prefix after it. */
    struct slice margin;
    struct slice prefix;
    struct slice name;
    struct slice file;
    int64_t line;
    int64_t number;
    int64_t host;
    int64_t device;
    int64_t bytes;
    int64_t moved[CRAY_DIRECTIONS];
    enum cray_direction direction;
    bool allocates;
    bool frees;
    bool copies[CRAY_DIRECTIONS];
};

enum cray_kind cray_message_parse(const char *text, size_t length, struct cray_message *message);
/* Removes colour codes, NULs and a web page's no-break spaces. Returns the new length. */
size_t cray_message_undecorate(char *text, size_t length);

#endif
