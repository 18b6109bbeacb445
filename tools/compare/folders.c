#include "tools/compare/sources.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <stdlib.h>

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct listing folder_list(struct pool *pool, const char *folder, bool wants_folders)
{
    struct dirent **entries = NULL;
    int found = scandir(folder, &entries, is_visible, versionsort);
    size_t count = found > 0 ? (size_t)found : 0;
    struct listing listing = {pool_allocate(pool, count, sizeof *listing.paths), 0};
    const char *separator = text_ends_with(folder, "/") ? "" : "/";

    for (size_t i = 0; i < count; i++) {
        const char *path = pool_format(pool, "%s%s%s", folder, separator, entries[i]->d_name);
        if (file_is_folder(path) == wants_folders && !file_is_special(path)) {
            listing.paths[listing.count++] = path;
        }
        free(entries[i]);
    }
    free(entries);
    return listing;
}
