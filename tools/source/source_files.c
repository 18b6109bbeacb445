#include "tools/source/source_files.h"

#include "tools/source/fingerprint.h"
#include "tools/source/source_text.h"
#include "tools/support/interner.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES_IN_NOTE = 3
};

struct source_file {
    const char *name;
    /* NULL if no process has one. */
    const struct profile_source *print;
    /* The processes ran different versions of it, so that no text fits their merged lines. */
    bool has_versions;
    /* The rest is set when it is first asked for. */
    bool was_asked_for;
    enum source_state state;
    /* Where its text is; NULL if there is none. */
    const char *path;
};

struct source_files {
    const struct profile *profile;
    struct text_map by_name;
    LIST(struct source_file *) asked_for;
    /* Only one file's text is in memory at a time. */
    const struct source_file *loaded;
    struct source_text text;
    struct pool pool;
};

static struct source_file *entry_for(struct source_files *files, const char *name)
{
    union map_value *value = text_map_put(&files->by_name, name);

    if (!value->pointer) {
        struct source_file *file = pool_allocate(&files->pool, 1, sizeof *file);
        file->name = pool_copy(&files->pool, name);
        value->pointer = file;
    }
    return value->pointer;
}

static bool are_alike(const struct profile_source *one, const struct profile_source *other)
{
    return one->bytes == other->bytes && one->crc32 == other->crc32;
}

struct source_files *source_files_open(const struct profile *profile)
{
    struct source_files *files = memory_allocate(1, sizeof *files);

    files->profile = profile;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t j = 0; j < process->sources.count; j++) {
            const struct profile_source *print = &process->sources.items[j];
            struct source_file *file = entry_for(files, print->file);
            file->has_versions |= file->print && !are_alike(file->print, print);
            file->print = !file->print || print->is_newer ? print : file->print;
        }
    }
    return files;
}

void source_files_close(struct source_files *files)
{
    text_map_free(&files->by_name);
    free(files->asked_for.items);
    source_text_free(&files->text);
    pool_free(&files->pool);
    free(files);
}

/* Takes the file at the path if it is the right one, and otherwise notes that it has changed. */
static void try_path(struct source_files *files, struct source_file *file, const char *path)
{
    struct file_content content;
    struct profile_source found;

    if (!fingerprint_read(path, &content, &found)) {
        return;
    }
    if (file->print && (file->has_versions || !are_alike(file->print, &found))) {
        free(content.bytes);
        file->state = SOURCE_CHANGED;
        return;
    }
    file->path = path;
    file->state = SOURCE_UNCHECKED;
    if (file->print) {
        file->state = file->print->is_newer ? SOURCE_NEWER : SOURCE_AS_MEASURED;
    }
    source_text_free(&files->text);
    files->text = source_text_of(content, file->name);
    files->loaded = file;
}

/* For /a/b/c.c, tries a/b/c.c, b/c.c and c.c in the folder. */
static void search_folder(struct source_files *files, struct source_file *file, const char *folder)
{
    struct pool *pool = &files->pool;
    const char *real = paths_real(pool, folder);
    const char *inside = text_ends_with(real, "/") ? real : pool_format(pool, "%s/", real);

    for (const char *tail = file->name; tail && !file->path; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        char *path = realpath(pool_format(pool, "%s%s", inside, tail), NULL);
        /* Without a fingerprint, nothing else keeps a name with ".." from leading anywhere. */
        if (path && (file->print || text_starts_with(path, inside))) {
            try_path(files, file, pool_copy(pool, path));
        }
        free(path);
    }
}

static void search(struct source_files *files, struct source_file *file)
{
    const struct profile *profile = files->profile;

    file->state =
        file->print || profile->source_folders.count > 0 ? SOURCE_MISSING : SOURCE_UNKNOWN;
    if (file->print) {
        try_path(files, file, file->print->path ? file->print->path : file->name);
    }
    for (size_t i = 0; i < profile->source_folders.count && strlen(file->name) < PATH_MAX; i++) {
        search_folder(files, file, profile->source_folders.items[i]);
    }
}

static struct source_file *file_named(struct source_files *files, const char *name)
{
    struct source_file *file = entry_for(files, name);

    if (!file->was_asked_for) {
        file->was_asked_for = true;
        *LIST_PUSH(files->asked_for) = file;
        search(files, file);
    }
    return file;
}

enum source_state source_files_state(struct source_files *files, const char *file)
{
    return file ? file_named(files, file)->state : SOURCE_UNKNOWN;
}

int64_t source_files_line_count(struct source_files *files, const char *file)
{
    struct source_file *named = file ? file_named(files, file) : NULL;

    if (named && named->path && named != files->loaded) {
        try_path(files, named, named->path);
    }
    return named && named == files->loaded ? (int64_t)files->text.starts.count : 0;
}

const char *source_files_line(struct source_files *files, const char *file, int64_t line)
{
    return line > 0 && line <= source_files_line_count(files, file)
               ? source_text_line(&files->text, (size_t)line - 1, &files->pool)
               : NULL;
}

/* Of one file, and of several. */
static const char *const state_texts[][2] = {
    [SOURCE_NEWER] = {"is newer than the program, and may not be what ran",
                      "are newer than the program, and may not be what ran"},
    [SOURCE_UNCHECKED] = {"may have changed since the run", "may have changed since the run"},
    [SOURCE_CHANGED] = {"has changed since the run", "have changed since the run"},
    [SOURCE_MISSING] = {"is missing", "are missing"},
    [SOURCE_UNKNOWN] = {"was not seen at the run", "were not seen at the run"},
};

/* NULL if no file is in that state. */
static const char *clause_on(struct source_files *files, enum source_state state)
{
    struct pool *pool = &files->pool;
    const char *names = NULL;
    size_t count = 0;

    for (size_t i = 0; i < files->asked_for.count; i++) {
        const struct source_file *file = files->asked_for.items[i];
        if (file->state == state && count++ < MAX_NAMES_IN_NOTE) {
            names = text_join(pool, names, basename(file->name));
        }
    }
    if (count > MAX_NAMES_IN_NOTE) {
        names = pool_format(pool, "%s and %zu more", names, count - MAX_NAMES_IN_NOTE);
    }
    return names ? pool_format(pool, "%s %s", names, state_texts[state][count > 1]) : NULL;
}

const char *source_files_note(struct source_files *files)
{
    const char *note = NULL;
    bool lacks_text = false;

    for (enum source_state state = SOURCE_NEWER; state <= SOURCE_UNKNOWN; state++) {
        const char *clause = clause_on(files, state);
        if (clause) {
            note = note ? pool_format(&files->pool, "%s; %s", note, clause) : clause;
            lacks_text |= state >= SOURCE_CHANGED;
        }
    }
    return lacks_text ? pool_format(&files->pool,
                                    "%s; to see the source, name a folder that has it as it ran "
                                    "with --source-dir",
                                    note)
                      : note;
}
