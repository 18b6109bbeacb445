/* Chooses mappings by address, for `report` and `export`. */
#ifndef TOOLS_PROFILE_MAPPING_FILTER_H
#define TOOLS_PROFILE_MAPPING_FILTER_H

#include "tools/profile/profile.h"

/* A missing member lets everything through. */
struct mapping_filter {
    /* On the host or on a device. */
    int64_t address;
    /* The highest host address that a mapping may start at. */
    int64_t host_max;
};

#define MAPPING_FILTER_NONE ((struct mapping_filter){MISSING, MISSING})

/* Hexadecimal, with or without "0x", since Cray's logs have none. */
bool address_from_text(const char *text, int64_t *address);
/* False if the start is missing. A range whose size is 0 or missing holds only its start. */
bool address_is_in(int64_t address, int64_t start, int64_t bytes);

bool mapping_filter_is_set(struct mapping_filter filter);
/* Drops the other mappings from every process, and returns how many stay. Totals are unchanged. */
size_t mapping_filter_apply(struct mapping_filter filter, struct profile *profile);

#endif
