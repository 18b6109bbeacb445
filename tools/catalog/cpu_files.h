/* The CPU catalog's files, built in and the user's, and the CPU models that they name. */
#ifndef TOOLS_CATALOG_CPU_FILES_H
#define TOOLS_CATALOG_CPU_FILES_H

#include "tools/support/memory.h"

#include <jansson.h>
#include <stdbool.h>

#define CATALOG_FORMAT_NAME "profshim-catalog"

enum {
    CATALOG_FORMAT_VERSION = 1,
    CATALOG_MAX_MODELS = 256,
    CATALOG_MAX_FILE_BYTES = 16 << 20,
};

/* An item overrides those of the same name from the origins before its own. */
enum catalog_origin {
    ORIGIN_BUILT_IN,
    ORIGIN_PERF,
    ORIGIN_USER,
    ORIGIN_INLINE,
};

struct cpu_file {
    const char *path;
    enum catalog_origin origin;
    json_t *document;
};

struct cpu_model {
    const char *name;
    const char *title;
    /* A regular expression for the whole of a CPU's id. */
    const char *id;
    /* libpfm's names for it. */
    json_t *pmus;
};

/* Zeroed is empty. */
struct cpu_files {
    LIST(struct cpu_file) files;
    LIST(struct cpu_model) models;
    struct pool pool;
};

/*
 * `users_paths` are folders and files with colons between them, or NULL. Returns NULL, or what is
 * wrong. Free the files either way.
 */
const char *cpu_files_read(struct cpu_files *files, const char *users_paths);
void cpu_files_free(struct cpu_files *files);

/* By a model's name, a libpfm PMU's name or a CPU's id. NULL if none fits, or for NULL. */
const struct cpu_model *cpu_files_find_model(const struct cpu_files *files, const char *cpu);
/* With commas between them. */
const char *cpu_files_model_names(struct cpu_files *files);

/* Whether a JSON array of texts has this one. */
bool catalog_list_has(const json_t *list, const char *text);

#endif
