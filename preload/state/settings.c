#include "preload/state/settings.h"

#include "preload/state/notes.h"
#include "preload/support/index.h"
#include "preload/support/libc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_SAMPLE_HZ = 200,
    MAX_SAMPLE_HZ = 10000,
    MAX_INTERVAL_MS = 24 * 60 * 60 * 1000,
    DEFAULT_MAX_MAPPINGS = 1000 * 1000,
    /* So many fit into half of the recording. */
    MOST_MAPPINGS = 1500 * 1000,
    MAX_NAME_BYTES = 64,
    /* A name further than this from every setting is not taken for a slip. */
    MAX_TYPING_SLIPS = 2,
};

static const char *const names[SETTING_COUNT] = {
#define NAME(variable, flag, placeholder, help) SETTING_PREFIX #variable,
    SETTINGS_TABLE(NAME)
#undef NAME
};

static const char *values[SETTING_COUNT];
static unsigned sample_hz = DEFAULT_SAMPLE_HZ;
static unsigned interval_ms;
static unsigned max_mappings;
static bool switched_on[SETTING_COUNT];

static bool is_users_variable(const char *entry)
{
    return strncmp(entry, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0 &&
           strncmp(entry, INTERNAL_PREFIX, strlen(INTERNAL_PREFIX)) != 0;
}

static unsigned smaller(unsigned one, unsigned other)
{
    return one < other ? one : other;
}

static unsigned edit_distance(const char *typed, const char *known)
{
    unsigned row[MAX_NAME_BYTES] = {0};
    unsigned length = (unsigned)strlen(known);

    for (unsigned column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (; *typed; typed++) {
        unsigned diagonal = row[0]++;
        for (unsigned column = 1; column <= length; column++) {
            unsigned replaced = diagonal + (*typed != known[column - 1]);
            diagonal = row[column];
            row[column] = smaller(replaced, smaller(row[column], row[column - 1]) + 1);
        }
    }
    return row[length];
}

static void check_name(const char *entry)
{
    char typed[MAX_NAME_BYTES];
    const char *nearest = NULL;
    unsigned least = MAX_TYPING_SLIPS + 1;

    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(entry, "="), entry);
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        unsigned distance = edit_distance(typed, names[setting]);
        if (distance < least) {
            least = distance;
            nearest = names[setting];
        }
    }
    if (!nearest) {
        note_bad_setting("%s is not a setting and is ignored; see `profshim run --help`", typed);
    } else if (least > 0) {
        note_bad_setting("%s is not a setting and is ignored; did you mean %s?", typed, nearest);
    }
}

/* A script's every command would otherwise repeat the same warnings. */
static void mute_if_already_checked(void)
{
    const char *checked = libc()->getenv(INTERNAL_CHECKED_SETTINGS);
    uint64_t hash = 0;
    char digits[32];

    for (char **entry = environ; entry && *entry; entry++) {
        if (is_users_variable(*entry)) {
            hash += index_hash_text(*entry);
        }
    }
    snprintf(digits, sizeof digits, "%" PRIx64, hash);
    if (checked && strcmp(checked, digits) == 0) {
        notes_mute_bad_settings();
    } else {
        libc()->setenv(INTERNAL_CHECKED_SETTINGS, digits, true);
    }
}

static unsigned parse_number(enum setting setting, unsigned most, unsigned otherwise)
{
    const char *text = values[setting];
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : otherwise;

    if (!text || (end != text && *end == '\0' && number >= 0 && number <= most)) {
        return (unsigned)number;
    }
    note_bad_setting("%s=%s is not a whole number from 0 to %u; using %u", names[setting], text,
                     most, otherwise);
    return otherwise;
}

static void parse_switch(enum setting setting, const char *off, const char *on)
{
    const char *text = values[setting];

    switched_on[setting] = text && strcmp(text, on) == 0;
    if (text && !switched_on[setting] && strcmp(text, off) != 0) {
        note_bad_setting("%s=%s is neither %s nor %s; using %s", names[setting], text, off, on,
                         off);
    }
}

void settings_read(void)
{
    mute_if_already_checked();
    for (char **entry = environ; entry && *entry; entry++) {
        if (is_users_variable(*entry)) {
            check_name(*entry);
        }
    }
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        const char *value = libc()->getenv(names[setting]);
        values[setting] = value && *value ? strdup(value) : NULL;
    }
    sample_hz = parse_number(SETTING_SAMPLE_HZ, MAX_SAMPLE_HZ, DEFAULT_SAMPLE_HZ);
    if (values[SETTING_INTERVAL_MS] && strcmp(values[SETTING_INTERVAL_MS], "off") != 0) {
        interval_ms = parse_number(SETTING_INTERVAL_MS, MAX_INTERVAL_MS, 0);
    }
    if (values[SETTING_RESCTRL] && interval_ms == 0) {
        note_bad_setting("PROFSHIM_RESCTRL is ignored without PROFSHIM_INTERVAL_MS");
    }
    max_mappings = parse_number(SETTING_MAX_MAPPINGS, MOST_MAPPINGS, DEFAULT_MAX_MAPPINGS);
    parse_switch(SETTING_COUNTERS, "direct", "papi");
    parse_switch(SETTING_TRACE, "0", "1");
    parse_switch(SETTING_CAPTURE, "all", "cuda-profiler");
}

const char *settings_text(enum setting setting)
{
    return values[setting];
}

unsigned settings_sample_hz(void)
{
    return sample_hz;
}

unsigned settings_interval_ms(void)
{
    return interval_ms;
}

unsigned settings_max_mappings(void)
{
    return max_mappings;
}

bool settings_is_on(enum setting setting)
{
    return switched_on[setting];
}
