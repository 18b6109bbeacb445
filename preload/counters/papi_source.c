#include "preload/counters/papi_source.h"

#include "preload/counters/papi_library.h"

#include <errno.h>
#include <string.h>

enum {
    CPU_COMPONENT = 0,
    /* Large enough to show a factor that is no whole number. */
    TEST_COUNT = 1000000,
};

static bool read_made_up(int set, const uint64_t *counts, long long *value)
{
    papi_traffic.made_up_counts = counts;
    bool is_read = papi.read(set, value) == PAPI_OK;
    papi_traffic.made_up_counts = NULL;
    return is_read;
}

/* Raising one made-up count at a time shows each counter's factor. False if it is no such sum. */
static bool find_factors(int set, struct encoding *encoding)
{
    uint64_t counts[MAX_TERMS];
    long long base = 0;
    long long sum = 0;

    for (int i = 0; i < MAX_TERMS; i++) {
        counts[i] = (uint64_t)(i + 1) * TEST_COUNT;
    }
    bool is_read = read_made_up(set, counts, &base);
    for (int i = 0; is_read && i < encoding->term_count; i++) {
        long long raised = 0;
        counts[i] += TEST_COUNT;
        is_read = read_made_up(set, counts, &raised);
        counts[i] -= TEST_COUNT;
        encoding->factors[i] = (raised - base) / TEST_COUNT;
        sum += encoding->factors[i] * (long long)counts[i];
    }
    return is_read && sum == base;
}

static int encode_in_set(int set, const char *name, struct encoding *encoding)
{
    long long value = 0;

    papi_traffic.open_error = 0;
    if (papi.add_named_event(set, name) != PAPI_OK || papi_traffic.count == 0) {
        return papi_traffic.open_error != 0 ? papi_traffic.open_error : EOPNOTSUPP;
    }
    *encoding = (struct encoding){.term_count = papi_traffic.count, .factors = {1}};
    memcpy(encoding->counters, papi_traffic.counters, sizeof encoding->counters);
    if (strncasecmp(name, "PAPI_", strlen("PAPI_")) != 0 && encoding->term_count == 1) {
        return 0;
    }
    if (papi.start(set) != PAPI_OK) {
        return EOPNOTSUPP;
    }
    bool is_sum = find_factors(set, encoding);
    papi.stop(set, &value);
    return is_sum ? 0 : EOPNOTSUPP;
}

int papi_source_encode(const char *name, struct encoding *encoding)
{
    int set = PAPI_NULL;
    int code = 0;

    if (papi.event_name_to_code(name, &code) != PAPI_OK || papi.create_eventset(&set) != PAPI_OK) {
        return PAPI_SOURCE_UNKNOWN_NAME;
    }
    int error = encode_in_set(set, name, encoding);
    papi.cleanup_eventset(set);
    papi.destroy_eventset(&set);
    return error;
}

/* Its first members are the same in every version of PAPI; its size is not. */
union roomy_event_info {
    PAPI_event_info_t known;
    char room[4 * sizeof(PAPI_event_info_t)];
};

static bool next_event(int *code, int modifier, union roomy_event_info *info)
{
    bool found = papi.enum_cmp_event(code, modifier, CPU_COMPONENT) == PAPI_OK;

    if (found && papi.get_event_info(*code, &info->known) != PAPI_OK) {
        info->known.symbol[0] = '\0';
    }
    return found;
}

void papi_source_list(bool presets, papi_event_visitor *visit, void *context)
{
    int code = presets ? PAPI_PRESET_MASK : PAPI_NATIVE_MASK;
    int modifier = PAPI_ENUM_FIRST;
    static union roomy_event_info info;

    while (next_event(&code, modifier, &info)) {
        if (info.known.symbol[0] != '\0') {
            visit(info.known.symbol, info.known.long_descr, context);
        }
        modifier = presets ? PAPI_PRESET_ENUM_AVAIL : PAPI_ENUM_EVENTS;
    }
}
