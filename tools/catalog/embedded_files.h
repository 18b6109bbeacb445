/* The files under catalog/ and tools/html/, built into the tool so that it works uninstalled. */
#ifndef TOOLS_CATALOG_EMBEDDED_FILES_H
#define TOOLS_CATALOG_EMBEDDED_FILES_H

struct embedded_file {
    /* As in the repository: "catalog/gpu/l1.json". */
    const char *path;
    const char *text;
};

/* Sorted by path, and ended by one without a path. */
extern const struct embedded_file embedded_files[];

#endif
