#include "tools/commands/catalog_choice.h"

#include "include/settings_table.h"
#include "preload/counters/cpu_id.h"
#include "tools/commands/commands.h"
#include "tools/support/text.h"

#include <stdlib.h>

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);

    return value && value[0] != '\0' ? value : NULL;
}

struct catalog_choice catalog_choice_from_settings(void)
{
    return (struct catalog_choice){setting(SETTING_PREFIX "CATALOG"),
                                   setting(SETTING_PREFIX "CPU")};
}

static bool is_named_by_user(const struct cpu_files *files, const struct cpu_model *model)
{
    static const char *const lists[] = {"events", "metrics", "groups"};
    bool is_named = false;

    for (size_t i = 0; i < files->files.count; i++) {
        const json_t *document = files->files.items[i].document;
        if (files->files.items[i].origin == ORIGIN_BUILT_IN) {
            continue;
        }
        is_named |= catalog_list_has(json_object_get(document, "cpus"), model->name);
        for (size_t list = 0; list < COUNT_OF(lists); list++) {
            const json_t *items = json_object_get(document, lists[list]);
            for (size_t item = 0; item < json_array_size(items); item++) {
                is_named |= catalog_list_has(json_object_get(json_array_get(items, item), "cpus"),
                                             model->name);
            }
        }
    }
    return is_named;
}

static const char *check_for(struct cpu_files *files, const struct cpu_model *model)
{
    struct cpu_catalog catalog;
    const char *problem = pool_copy(&files->pool, cpu_catalog_open(&catalog, files, model));

    cpu_catalog_close(&catalog);
    return problem;
}

const char *catalog_choice_read(const char *paths, struct cpu_files *files)
{
    const char *problem = cpu_files_read(files, paths);

    for (size_t i = 0; paths && !problem && i < files->models.count; i++) {
        if (is_named_by_user(files, &files->models.items[i])) {
            problem = check_for(files, &files->models.items[i]);
        }
    }
    return problem;
}

int catalog_choice_load(struct catalog_choice choice, struct cpu_files *files)
{
    const char *problem = catalog_choice_read(choice.paths, files);

    if (problem) {
        complain("%s", problem);
        return EXIT_FAILURE;
    }
    if (choice.cpu && !cpu_files_find_model(files, choice.cpu)) {
        complain("there is no CPU model \"%s\"; the catalog has %s", choice.cpu,
                 cpu_files_model_names(files));
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

const struct cpu_model *catalog_choice_model(struct catalog_choice choice,
                                             const struct cpu_files *files)
{
    return cpu_files_find_model(files, choice.cpu ? choice.cpu : cpu_id());
}
