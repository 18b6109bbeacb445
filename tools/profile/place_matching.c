#include "tools/profile/place_matching.h"

#include <stdlib.h>

size_t place_number_frame(struct interner *interner, const struct profile_frame *frame)
{
    interner_add_text(interner, frame->function);
    interner_add_text(interner, frame->file);
    interner_add_text(interner, frame->module);
    interner_add_number(interner, frame->line);
    interner_add_number(interner, frame->function_line);
    interner_add_number(interner, frame->offset);
    interner_add_number(interner, frame->inlined);
    return interner_finish_key(interner);
}

int64_t positions_find(struct positions *positions, size_t number, int64_t otherwise)
{
    if (number == positions->by_number.count) {
        *LIST_PUSH(positions->by_number) = otherwise;
    }
    return positions->by_number.items[number];
}

void positions_free(struct positions *positions)
{
    interner_free(&positions->keys);
    free(positions->by_number.items);
}

static int64_t find_frame(struct pool *pool, struct process *process, struct positions *frames,
                          struct profile_frame frame)
{
    int64_t position = positions_find(frames, place_number_frame(&frames->keys, &frame),
                                      (int64_t)process->frames.count);

    if (position == (int64_t)process->frames.count) {
        frame.function = pool_copy(pool, frame.function);
        frame.file = pool_copy(pool, frame.file);
        frame.module = pool_copy(pool, frame.module);
        *LIST_PUSH(process->frames) = frame;
    }
    return position;
}

static int64_t find_path(struct positions *paths, struct profile_path path, size_t otherwise)
{
    interner_add_number(&paths->keys, path.parent);
    interner_add_number(&paths->keys, path.frame);
    return positions_find(paths, interner_finish_key(&paths->keys), (int64_t)otherwise);
}

int64_t *place_match_paths(struct pool *pool, struct process *process, const struct process *other)
{
    int64_t *matches = memory_allocate(other->paths.count, sizeof *matches);
    struct positions frames = {0};
    struct positions paths = {0};

    for (size_t i = 0; i < process->frames.count; i++) {
        positions_find(&frames, place_number_frame(&frames.keys, &process->frames.items[i]),
                       (int64_t)i);
    }
    for (size_t i = 0; i < process->paths.count; i++) {
        find_path(&paths, process->paths.items[i], i);
    }
    for (size_t i = 0; i < other->paths.count; i++) {
        struct profile_path path = other->paths.items[i];
        path.parent = path.parent == MISSING ? MISSING : matches[path.parent];
        path.frame = find_frame(pool, process, &frames, other->frames.items[path.frame]);
        matches[i] = find_path(&paths, path, process->paths.count);
        if (matches[i] == (int64_t)process->paths.count) {
            *LIST_PUSH(process->paths) = path;
        }
    }
    positions_free(&frames);
    positions_free(&paths);
    return matches;
}
