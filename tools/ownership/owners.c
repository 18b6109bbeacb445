#include "tools/ownership/owners.h"

#include "tools/catalog/embedded_files.h"
#include "tools/support/text.h"

#include <fnmatch.h>
#include <jansson.h>

static const char *const names[] = {
    [OWNER_USER] = "user",
    [OWNER_SHIM] = "profshim",
    [OWNER_SYSTEM] = "system",
    [OWNER_LIBRARY] = "library",
    [OWNER_OPENACC] = "openacc",
    [OWNER_CUDA] = "cuda",
    [OWNER_CUDA_TEMPLATE] = "cuda-template",
    [OWNER_CUDA_INTERNAL] = "cuda-internal",
    [OWNER_LAUNCH_STUB] = "launch-stub",
};

const char *owner_name(enum owner owner)
{
    return names[owner];
}

enum owner owner_named(const char *name)
{
    int position = text_find(names, COUNT_OF(names), name);

    return position < 0 ? OWNER_LIBRARY : (enum owner)position;
}

static const json_t *rules_for(const char *subject)
{
    static json_t *rules;

    for (const struct embedded_file *file = embedded_files; !rules && file->path; file++) {
        if (text_equals(file->path, "catalog/code/owners.json")) {
            rules = memory_or_die(json_loads(file->text, 0, NULL));
        }
    }
    return json_object_get(rules, subject);
}

static enum owner match(const char *subject, const char *text)
{
    const json_t *rules = rules_for(subject);

    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        const json_t *patterns = json_object_get(rule, "patterns");
        for (size_t p = 0; p < json_array_size(patterns); p++) {
            if (text_matches(text, json_string_value(json_array_get(patterns, p)))) {
                return owner_named(json_string_value(json_object_get(rule, "owner")));
            }
        }
    }
    return OWNER_USER;
}

enum owner owner_of_module(const char *file_name)
{
    return match("modules", file_name);
}

enum owner owner_of_function(const char *name, const char *file)
{
    enum owner owner = match("functions", name);

    if (owner != OWNER_USER) {
        return owner;
    }
    return file ? match("files", file) : match("functions_without_files", name);
}

enum owner owner_of_import(const char *name)
{
    enum owner owner = owner_of_function(name, NULL);

    return owner != OWNER_USER ? owner : match("imports", name);
}

bool owner_name_looks_like_cudart(const char *name)
{
    return fnmatch("cuda[A-Z]*", name, 0) == 0;
}
