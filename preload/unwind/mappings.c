#include "preload/unwind/mappings.h"

#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HELPER_STACK_BYTES = 16 << 10
};

struct search {
    uintptr_t address;
    struct code_mapping *mapping;
    bool found;
};

struct line_reader {
    int descriptor;
    size_t next;
    size_t filled;
    char chunk[4096];
    char line[MAPPING_PATH_BYTES + 128];
};

struct maps_line {
    uintptr_t start;
    uintptr_t end;
    bool readable;
    bool executable;
    uint64_t offset;
    uint64_t inode;
    const char *path;
};

/* Cuts lines that are too long. */
static bool read_line(struct line_reader *reader)
{
    size_t length = 0;

    for (;;) {
        if (reader->next == reader->filled) {
            ssize_t got = system_read(reader->descriptor, reader->chunk, sizeof reader->chunk);
            if (got <= 0) {
                return false;
            }
            reader->next = 0;
            reader->filled = (size_t)got;
        }
        char character = reader->chunk[reader->next++];
        if (character == '\n') {
            reader->line[length] = '\0';
            return true;
        }
        if (length < sizeof reader->line - 1) {
            reader->line[length++] = character;
        }
    }
}

static const char *next_field(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* start-end permissions offset device inode path */
static struct maps_line parse_line(const char *text)
{
    const char *permissions = next_field(text);
    const char *offset = next_field(permissions);
    const char *inode = next_field(next_field(offset));
    char *dash = NULL;
    struct maps_line line = {.start = strtoull(text, &dash, 16)};

    line.end = strtoull(dash + 1, NULL, 16);
    line.readable = permissions[0] == 'r';
    line.executable = permissions[2] == 'x';
    line.offset = strtoull(offset, NULL, 16);
    line.inode = strtoull(inode, NULL, 10);
    line.path = next_field(inode);
    return line;
}

static void describe(const struct maps_line *line, const struct maps_line *file_head,
                     struct code_mapping *mapping)
{
    bool is_file = line->inode != 0 && line->inode == file_head->inode;
    bool is_vdso = strcmp(line->path, "[vdso]") == 0;
    size_t length = strnlen(line->path, sizeof mapping->path - 1);

    mapping->start = line->start;
    mapping->end = line->end;
    mapping->file_start = is_file || is_vdso ? file_head->start : 0;
    mapping->inode = line->inode;
    memcpy(mapping->path, line->path, length);
    mapping->path[length] = '\0';
    /* The kernel escapes newlines, and nothing else. */
    for (char *escape = mapping->path; (escape = strstr(escape, "\\012"));) {
        *escape++ = '\n';
        memmove(escape, escape + strlen("012"), strlen(escape + strlen("012")) + 1);
    }
}

/* False if the list cannot be opened. */
static bool search_list(struct search *search)
{
    static struct line_reader reader;
    struct maps_line file_head = {0};

    /* /proc/self shows nothing once the first thread has ended. */
    reader.descriptor = system_open("/proc/thread-self/maps", O_RDONLY);
    if (reader.descriptor < 0) {
        reader.descriptor = system_open("/proc/self/maps", O_RDONLY);
    }
    if (reader.descriptor < 0) {
        return false;
    }
    reader.next = 0;
    reader.filled = 0;
    while (read_line(&reader)) {
        struct maps_line line = parse_line(reader.line);
        /* A small library may have its first page mapped once for each segment. */
        bool repeats_head =
            line.inode != 0 && line.inode == file_head.inode && line.start == file_head.end;
        if (repeats_head && line.offset == 0) {
            file_head.end = line.end;
        } else if (line.offset == 0 && line.readable && line.path[0] != '\0') {
            file_head = line;
        }
        if (search->address < line.end) {
            search->found = search->address >= line.start && line.executable;
            describe(&line, &file_head, search->mapping);
            break;
        }
    }
    system_close(reader.descriptor);
    return true;
}

/* The helper shares our memory, but has a copy of the descriptors, in which it can make room. */
static int search_in_helper(void *search)
{
    system_close(STDIN_FILENO);
    search_list(search);
    return 0;
}

bool mappings_find_code(uintptr_t address, struct code_mapping *mapping)
{
    static _Alignas(16) char stack[HELPER_STACK_BYTES];
    struct search search = {address, mapping, false};

    if (!search_list(&search) && errno == EMFILE) {
        /* Its end raises no signal, and the program's own waits do not see it. */
        pid_t helper =
            clone(search_in_helper, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &search);
        if (helper > 0) {
            syscall(SYS_wait4, helper, NULL, __WALL, NULL);
        }
    }
    return search.found;
}
