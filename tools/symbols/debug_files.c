#include "tools/symbols/debug_files.h"

#include "tools/support/memory.h"
#include "tools/support/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Whether a file of that name lies in a folder that libdw searches, other than the binary's own. */
static bool is_in_debug_folder(struct pool *pool, const char *folder, const char *name)
{
    for (const char *rest = folder; rest; rest = *rest ? strchr(rest + 1, '/') : NULL) {
        if (exists(pool_format(pool, SYSTEM_FOLDER "%s/%s", rest, name))) {
            return true;
        }
    }
    return exists(pool_format(pool, SYSTEM_FOLDER "/%s", name)) ||
           exists(pool_format(pool, "%s/.debug/%s", folder, name));
}

static bool has_named_file(const char *path, const char *link)
{
    struct pool pool = {0};
    const char *folder = dirname(pool_copy(&pool, path));
    const char *own_name = basename(pool_copy(&pool, path));
    const char *name = link ? link : pool_format(&pool, "%s.debug", own_name);
    bool is_beside =
        !text_equals(name, own_name) && exists(pool_format(&pool, "%s/%s", folder, name));
    bool found = is_beside || is_in_debug_folder(&pool, folder, name) ||
                 (!link && is_in_debug_folder(&pool, folder, own_name));

    pool_free(&pool);
    return found;
}

/*
 * A search by name that fails ends in loading the debuginfod client and its dozens of libraries,
 * which takes longer than a whole small report. So it is made only where it can succeed.
 */
static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    if (!file || !has_named_file(file, link)) {
        return dwfl_build_id_find_debuginfo(module, user_data, name, base, file, link, checksum,
                                            found);
    }
    /* If the file is another build's, libdw would wait for a server, at the end of a job. */
    unsetenv("DEBUGINFOD_URLS");
    return dwfl_standard_find_debuginfo(module, user_data, name, base, file, link, checksum, found);
}

static int no_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module;
    (void)user_data;
    (void)name;
    (void)base;
    (void)file;
    (void)link;
    (void)checksum;
    (void)found;
    return -1;
}

const Dwfl_Callbacks with_debug_files = {.find_debuginfo = find_debug_file};
const Dwfl_Callbacks without_debug_files = {.find_debuginfo = no_debug_file};
