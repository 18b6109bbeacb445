#include "tools/analyze/site_numbers.h"

#include "tools/support/interner.h"

#include <stdlib.h>

size_t *site_numbers_of(const struct process *process)
{
    size_t *of_path = memory_allocate(process->paths.count, sizeof *of_path);
    size_t *of_frame = memory_allocate(process->frames.count, sizeof *of_frame);
    LIST(size_t) first_frames = {0};
    struct interner sites = {0};

    for (size_t i = 0; i < process->frames.count; i++) {
        const struct profile_frame *frame = &process->frames.items[i];
        interner_add_text(&sites, frame->function);
        interner_add_text(&sites, frame->file);
        interner_add_text(&sites, frame->module);
        interner_add_number(&sites, frame->line);
        interner_add_number(&sites, frame->offset);
        size_t number = interner_finish_key(&sites);
        if (number >= first_frames.count) {
            *LIST_PUSH(first_frames) = i;
        }
        of_frame[i] = first_frames.items[number];
    }
    for (size_t i = 0; i < process->paths.count; i++) {
        of_path[i] = of_frame[process->paths.items[i].frame];
    }
    interner_free(&sites);
    free(first_frames.items);
    free(of_frame);
    return of_path;
}
