/* The steps that the ways of joining imported processes share. */
#include "tools/import/combine.h"

void combine_delay_points(struct process *process, size_t first, int64_t delay_ns)
{
    for (size_t i = first; i < process->points.count; i++) {
        process->points.items[i].time_ns = amount_sum(process->points.items[i].time_ns, delay_ns);
    }
}

void combine_series(struct process *whole, const struct process *part, int64_t delay_ns)
{
    int64_t first_track = (int64_t)whole->tracks.count;
    size_t first_point = whole->points.count;

    for (size_t i = 0; i < part->tracks.count; i++) {
        *LIST_PUSH(whole->tracks) = part->tracks.items[i];
    }
    for (size_t i = 0; i < part->points.count; i++) {
        struct profile_point *point = LIST_PUSH(whole->points);
        *point = part->points.items[i];
        point->track += first_track;
    }
    combine_delay_points(whole, first_point, delay_ns);
    for (size_t i = 0; i < part->notes.count; i++) {
        *LIST_PUSH(whole->notes) = part->notes.items[i];
    }
}

void combine_remove(struct profile *profile, const bool *is_removed)
{
    struct process *processes = profile->processes.items;
    size_t kept = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (!is_removed[i]) {
            struct process displaced = processes[kept];
            processes[kept++] = processes[i];
            processes[i] = displaced;
        }
    }
    while (profile->processes.count > kept) {
        profile_drop_last_process(profile);
    }
}
