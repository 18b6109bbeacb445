#include "tools/profile/mapping_filter.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool address_from_text(const char *text, int64_t *address)
{
    char *end = NULL;

    if (!isxdigit((unsigned char)text[0])) {
        return false;
    }
    errno = 0;
    unsigned long long value = strtoull(text, &end, 16);
    /* No mapping lies in the upper half, so the largest number stands for all of it. */
    *address = value > INT64_MAX ? INT64_MAX : (int64_t)value;
    return errno == 0 && *end == '\0';
}

bool address_is_in(int64_t address, int64_t start, int64_t bytes)
{
    return start != MISSING && address >= start && (address == start || address - start < bytes);
}

bool mapping_filter_is_set(struct mapping_filter filter)
{
    return filter.address != MISSING || filter.host_max != MISSING;
}

static bool keeps(struct mapping_filter filter, const struct profile_mapping *mapping)
{
    if (filter.host_max != MISSING && mapping->host > filter.host_max) {
        return false;
    }
    return filter.address == MISSING ||
           address_is_in(filter.address, mapping->host, mapping->bytes) ||
           address_is_in(filter.address, mapping->device, mapping->bytes);
}

size_t mapping_filter_apply(struct mapping_filter filter, struct profile *profile)
{
    size_t total = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        size_t kept = 0;
        for (size_t j = 0; j < process->mappings.count; j++) {
            if (keeps(filter, &process->mappings.items[j])) {
                process->mappings.items[kept++] = process->mappings.items[j];
            }
        }
        process->mappings.count = kept;
        total += kept;
    }
    return total;
}
