#include "tools/compare/sources.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <string.h>

#define DEFAULT_PREFIX "profshim."

static char *without_last_slashes(const char *path, struct pool *pool)
{
    char *copy = pool_copy(pool, path);

    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--) {
        copy[length - 1] = '\0';
    }
    return copy;
}

static const char *variant_name(const struct source *source, struct pool *pool)
{
    (void)pool;
    return source->variant;
}

/* Of a profile with the default name, only the program. */
static const char *short_name(const struct source *source, struct pool *pool)
{
    char *name = basename(without_last_slashes(source->path, pool));

    if (file_is_folder(source->path)) {
        return name;
    }
    char *extension = strrchr(name, '.');
    if (extension && extension > name) {
        *extension = '\0';
    }
    if (text_starts_with(name, DEFAULT_PREFIX)) {
        name += strlen(DEFAULT_PREFIX);
        name[strcspn(name, ".")] = '\0';
    }
    return name;
}

static const char *folder_name(const struct source *source, struct pool *pool)
{
    char *path = without_last_slashes(source->path, pool);
    char *last_slash = strrchr(path, '/');

    if (!last_slash || file_is_folder(path)) {
        return NULL;
    }
    *last_slash = '\0';
    return basename(path);
}

static const char *whole_path(const struct source *source, struct pool *pool)
{
    return without_last_slashes(source->path, pool);
}

static bool labels_are_distinct(const struct source *sources, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!sources[i].label || !sources[i].label[0]) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equals(sources[earlier].label, sources[i].label)) {
                return false;
            }
        }
    }
    return true;
}

void sources_label(struct source *sources, size_t count, struct pool *pool)
{
    static const char *(*const ways[])(const struct source *, struct pool *) = {
        variant_name, short_name, folder_name, whole_path};

    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        for (size_t i = 0; i < count; i++) {
            sources[i].label = text_as_utf8(pool, ways[way](&sources[i], pool));
        }
        if (labels_are_distinct(sources, count)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        sources[i].label = pool_format(pool, "%s#%zu", sources[i].label, i + 1);
    }
}
