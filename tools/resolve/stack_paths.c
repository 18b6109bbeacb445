#include "tools/resolve/stack_paths.h"

#include "tools/resolve/tail_calls.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <string.h>

static int64_t frame_of_entry(struct path_tree *tree, const struct stack_entry *entry)
{
    struct scope *scope = entry->scope;

    if (entry->owner != scope->owner) {
        struct profile_frame frame = scope->frame;
        frame.owner = owner_name(entry->owner);
        return path_tree_add_frame(tree, &frame);
    }
    if (scope->number == MISSING) {
        scope->number = path_tree_add_frame(tree, &scope->frame);
    }
    return scope->number;
}

int64_t path_of_stack(struct path_tree *tree, const struct stack *stack, const char *file,
                      int64_t line)
{
    size_t depth = stack_user_depth(stack);

    if (stack->entries.count == 0) {
        return path_tree_add_name(tree, MISSING, UNKNOWN_PLACE);
    }
    int64_t path =
        stack->is_cut_short ? path_tree_add_name(tree, MISSING, UNKNOWN_CALLERS) : MISSING;
    for (size_t i = 0; i < stack->entries.count; i++) {
        const struct stack_entry *entry = &stack->entries.items[i];
        if (file && i + 1 == depth && entry->scope->frame.line == MISSING) {
            struct profile_frame site = entry->scope->frame;
            site.file = file;
            site.line = line;
            site.offset = MISSING;
            path = path_tree_add(tree, path, path_tree_add_frame(tree, &site));
        } else {
            path = path_tree_add(tree, path, frame_of_entry(tree, entry));
        }
    }
    return path;
}

int64_t path_of_variable(struct path_tree *tree, struct places *places, const char *name)
{
    const char *last_colon = strrchr(name, ':');

    for (size_t i = 0; i < places->modules.count; i++) {
        struct debug_info *info = places->modules.items[i]->debug_info;
        struct source_scope place = {0};
        if (info && debug_info_find_variable(info, last_colon ? last_colon + 1 : name, &place)) {
            struct profile_frame frame = {
                .function = name,
                .file = text_as_utf8(places->texts, place.file),
                .line = place.line,
                .function_line = MISSING,
                .offset = MISSING,
            };
            return path_tree_add(tree, MISSING, path_tree_add_frame(tree, &frame));
        }
    }
    return path_tree_add_name(tree, MISSING, name);
}

int64_t frame_of_function(struct path_tree *tree, struct places *places, const struct place *start)
{
    struct profile_frame frame = start->scopes[0].frame;
    /* An inline function may have its address in a library, as std::string's members do. */
    const char *import = tail_calls_target_of_stub(start);

    if (import) {
        frame.function = text_as_utf8(places->texts, name_of_function(&places->pool, import));
    }
    /* What `delete` calls has the destructor's name and line, and calls the destructor. */
    if (text_contains(frame.function, "::~") && text_ends_with(start->scopes[0].symbol, "D0Ev")) {
        frame.function = pool_format(places->texts, "%s (deleting)", frame.function);
    }
    return path_tree_add_frame(tree, &frame);
}
