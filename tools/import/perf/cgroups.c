/* Finds the cgroups that lie inside others that were counted. */
#include "tools/import/perf/stat.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

/* A track, with its scope taken apart. */
struct place {
    const char *event;
    /* A CPU or the like; empty for all. */
    const char *cpus;
    /* Without slashes at its ends; empty for the root, and where there is none. */
    char *cgroup;
};

static struct place place_of(struct pool *pool, const struct profile_track *track,
                             size_t cgroup_length)
{
    char *cpus = pool_copy(
        pool, text_equals(track->scope, SCOPE_ALL) && cgroup_length == 0 ? "" : track->scope);
    size_t start = strlen(cpus) - cgroup_length;
    char *cgroup = pool_copy(pool, cpus + start + strspn(cpus + start, "/"));

    cpus[cgroup_length > 0 && start > 0 ? start - 1 : start] = '\0';
    if (text_ends_with(cgroup, "/")) {
        *strrchr(cgroup, '/') = '\0';
    }
    return (struct place){track->event, cpus, cgroup};
}

static size_t number_place(struct interner *places, struct place place)
{
    interner_add_text(places, place.event);
    interner_add_text(places, place.cpus);
    interner_add_text(places, place.cgroup);
    return interner_finish_key(places);
}

bool *perf_find_inner_cgroups(const struct counter_run *run, const size_t *cgroup_lengths)
{
    bool *is_inner = memory_allocate(run->tracks.count, sizeof *is_inner);
    struct interner numbers = {0};
    struct pool pool = {0};
    struct place *places = pool_allocate(&pool, run->tracks.count, sizeof *places);
    size_t counted = 0;

    for (size_t i = 0; i < run->tracks.count; i++) {
        places[i] = place_of(&pool, &run->tracks.items[i], cgroup_lengths[i]);
        counted += number_place(&numbers, places[i]) == counted;
    }
    for (size_t i = 0; i < run->tracks.count; i++) {
        while (!is_inner[i] && places[i].cgroup[0] != '\0') {
            char *slash = strrchr(places[i].cgroup, '/');
            *(slash ? slash : places[i].cgroup) = '\0';
            is_inner[i] = number_place(&numbers, places[i]) < counted;
        }
    }
    interner_free(&numbers);
    pool_free(&pool);
    return is_inner;
}
