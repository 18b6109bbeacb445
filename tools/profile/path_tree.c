#include "tools/profile/path_tree.h"

int64_t path_tree_add_frame(struct path_tree *tree, const struct profile_frame *frame)
{
    interner_add_text(&tree->frames, frame->function);
    interner_add_text(&tree->frames, frame->file);
    interner_add_text(&tree->frames, frame->module);
    interner_add_text(&tree->frames, frame->owner);
    interner_add_number(&tree->frames, frame->line);
    interner_add_number(&tree->frames, frame->function_line);
    interner_add_number(&tree->frames, frame->offset);
    interner_add_number(&tree->frames, frame->inlined | frame->outlined << 1 | frame->unnamed << 2 |
                                           frame->unbounded << 3);
    size_t number = interner_finish_key(&tree->frames);
    if (number == tree->process->frames.count) {
        *LIST_PUSH(tree->process->frames) = *frame;
    }
    return (int64_t)number;
}

static struct index_key key_of(int64_t parent, int64_t frame)
{
    return (struct index_key){(uint64_t)frame + 1, (uint64_t)parent};
}

int64_t path_tree_add(struct path_tree *tree, int64_t parent, int64_t frame)
{
    uint32_t count = index_find(&tree->paths, key_of(parent, frame));

    if (count == 0) {
        *LIST_PUSH(tree->process->paths) = (struct profile_path){parent, frame};
        count = (uint32_t)tree->process->paths.count;
        index_insert(&tree->paths, key_of(parent, frame), count);
    }
    return (int64_t)count - 1;
}

int64_t path_tree_add_name(struct path_tree *tree, int64_t parent, const char *name)
{
    struct profile_frame frame = {
        .function = name,
        .line = MISSING,
        .function_line = MISSING,
        .offset = MISSING,
    };

    return path_tree_add(tree, parent, path_tree_add_frame(tree, &frame));
}

struct path_tree path_tree_resume(struct process *process)
{
    struct path_tree tree = {.process = process};

    for (size_t i = 0; i < process->frames.count; i++) {
        path_tree_add_frame(&tree, &process->frames.items[i]);
    }
    for (size_t i = 0; i < process->paths.count; i++) {
        const struct profile_path *path = &process->paths.items[i];
        index_insert(&tree.paths, key_of(path->parent, path->frame), (uint32_t)i + 1);
    }
    return tree;
}

void path_tree_free(struct path_tree *tree)
{
    interner_free(&tree->frames);
    index_clear(&tree->paths);
}

size_t call_number(struct interner *calls, const struct profile_call *call)
{
    interner_add_number(calls, call->path);
    interner_add_number(calls, call->thread);
    interner_add_number(calls, call->region);
    interner_add_text(calls, call->kind);
    interner_add_text(calls, call->api);
    interner_add_text(calls, call->direction);
    interner_add_text(calls, call->kernel);
    return interner_finish_key(calls);
}
