/* A site's first ranges get a sum each, which shows whether they are mapped again and again. */
#include "preload/runtimes/openacc/mapping_sums.h"

#include "preload/state/recording.h"

enum {
    MAX_RANGES_OF_A_SITE = 100,
    MAX_RANGES = 10000,
};

static struct record_mapping_sum *find(const struct index *index, struct index_key key)
{
    record_ref known = index_find(index, key);

    return known ? recording_at(known) : NULL;
}

static struct record_mapping_sum *start(struct index *index, struct index_key key,
                                        struct mapped_range range)
{
    struct record_mapping_sum *sum = recording_append(sizeof *sum);

    if (!sum || !index_insert(index, key, recording_ref_of(sum))) {
        return NULL;
    }
    sum->range = range;
    recording_publish(sum, RECORD_MAPPING_SUM);
    return sum;
}

static struct record_mapping_sum *sum_of_site(struct mapping_sums *sums, struct mapped_range range)
{
    /* Without an address, a block tells no name. */
    struct mapped_range site = {
        .call = range.call,
        .variable = range.flags & MAPPING_NAMED_BY_BLOCK ? 0 : range.variable,
        .flags = range.flags,
        .device_number = range.device_number,
    };
    struct index_key key = {(uint64_t)site.call << 32 | site.variable,
                            (uint64_t)site.flags << 16 | site.device_number};
    struct record_mapping_sum *sum = find(&sums->of_sites, key);

    return sum ? sum : start(&sums->of_sites, key, site);
}

/* NULL if the range has to share its site's. */
static struct record_mapping_sum *
sum_of_range(struct mapping_sums *sums, struct record_mapping_sum *site, struct mapped_range range)
{
    struct index_key key = {range.host,
                            (uint64_t)recording_ref_of(site) << 32 | (uint32_t)range.bytes};
    struct record_mapping_sum *sum = find(&sums->of_ranges, key);

    if (sum) {
        return sum->range.bytes == range.bytes && sum->range.variable == range.variable ? sum
                                                                                        : NULL;
    }
    if (site->ranges_apart >= MAX_RANGES_OF_A_SITE || sums->of_ranges.count >= MAX_RANGES) {
        return NULL;
    }
    site->ranges_apart++;
    return start(&sums->of_ranges, key, range);
}

struct record_mapping_sum *mapping_sums_add(struct mapping_sums *sums, struct mapped_range range)
{
    struct record_mapping_sum *site = sum_of_site(sums, range);

    if (!site) {
        return NULL;
    }
    struct record_mapping_sum *sum = sum_of_range(sums, site, range);
    sum = sum ? sum : site;
    sum->count++;
    sum->bytes += range.bytes;
    sum->left_bytes += range.bytes;
    sum->range.bytes = range.bytes > sum->range.bytes ? range.bytes : sum->range.bytes;
    return sum;
}

void mapping_sum_remove(struct record_mapping_sum *sum, const struct record_mapping *mapping)
{
    sum->count--;
    sum->bytes -= mapping->range.bytes;
    sum->left_bytes -= mapping->range.bytes;
    sum->h2d_bytes -= mapping->h2d_bytes;
    sum->d2h_bytes -= mapping->d2h_bytes;
}
