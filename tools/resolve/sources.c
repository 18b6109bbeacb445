/* Takes the fingerprint of each source file that the process's frames name. */
#include "tools/resolve/resolver.h"
#include "tools/source/fingerprint.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* From a file's name to a module whose debug information has it. */
static struct text_map modules_of_files(const struct places *places)
{
    struct text_map modules = {0};

    for (size_t i = 0; i < places->functions.count; i++) {
        const struct scope *function = &places->functions.items[i];
        if (function->frame.file && function->module) {
            text_map_put(&modules, function->frame.file)->pointer = (void *)function->module;
        }
    }
    return modules;
}

/* When the code was made of the file. A script is read as the run begins. */
static int64_t built_unix_ns(const struct resolver *resolver, const struct code_module *module)
{
    const struct record_module *record = module ? module->record : NULL;

    return record && record->head.bytes >= sizeof *record && record->file_modified_ns > 0
               ? amount_of(record->file_modified_ns)
               : resolver->process->start_unix_ns;
}

static bool take_fingerprint(struct profile_source *source, const char *path)
{
    struct file_content content = {0};
    bool is_there = fingerprint_read(path, &content, source);

    free(content.bytes);
    return is_there;
}

/*
 * A name is relative only where the build has hidden its folder, as -ffile-prefix-map does. That
 * folder is then likely to hold the binary, or its folder, or to be the current one.
 */
static bool find_relative(struct pool *pool, struct profile_source *source,
                          const struct code_module *module)
{
    const char *beside = module ? dirname(pool_copy(pool, module->path)) : ".";
    const char *folders[] = {beside, module ? pool_format(pool, "%s/..", beside) : ".", "."};

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = pool_format(pool, "%s/%s", folders[i], source->file);
        if (take_fingerprint(source, path)) {
            source->path = text_as_utf8(pool, paths_real(pool, path));
            return true;
        }
    }
    return false;
}

static void add_source(struct resolver *resolver, const char *file,
                       const struct code_module *module)
{
    struct profile_source source = {.file = file};

    if (file[0] == '/' ? take_fingerprint(&source, file)
                       : find_relative(resolver->pool, &source, module)) {
        source.is_newer = fingerprint_was_saved_after(source.path ? source.path : file,
                                                      built_unix_ns(resolver, module));
        *LIST_PUSH(resolver->process->sources) = source;
    }
}

void resolve_sources(struct resolver *resolver, bool is_stored)
{
    const struct process *process = resolver->process;
    struct text_map modules = modules_of_files(&resolver->places);
    struct interner seen = {0};
    /* A stored recording may be somebody else's, so only this machine's binaries may name files. */
    bool has_own_binaries = recording_next(resolver->recording, RECORD_MODULE_PIECE, 0) == 0;

    for (size_t i = 0; i < process->frames.count; i++) {
        const char *file = process->frames.items[i].file;
        size_t seen_before = seen.keys.count;
        if (!file || interner_number(&seen, file) < seen_before) {
            continue;
        }
        const struct code_module *module = text_map_pointer(&modules, file);
        if (!is_stored || (module && has_own_binaries)) {
            add_source(resolver, file, module);
        }
    }
    interner_free(&seen);
    text_map_free(&modules);
}
