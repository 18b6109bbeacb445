#include "tools/import/text/slice.h"

#include "tools/profile/profile.h"

enum {
    NS_DIGITS = 9,
    MAX_SECONDS_DIGITS = 10,
};

bool slice_equals(struct slice slice, const char *text)
{
    return slice_length(slice) == strlen(text) &&
           strncmp(slice.start, text, slice_length(slice)) == 0;
}

bool slice_has(struct slice slice, char character)
{
    return slice.start < slice.end && memchr(slice.start, character, slice_length(slice));
}

bool slice_is_made_of(struct slice slice, const char *characters)
{
    return slice.start < slice.end && strspn(slice.start, characters) >= slice_length(slice);
}

char *slice_copy(struct slice slice, char copy[FIELD_BYTES])
{
    size_t length = slice_length(slice);

    copy[0] = '\0';
    if (length > 0 && length < FIELD_BYTES) {
        *(char *)mempcpy(copy, slice.start, length) = '\0';
    }
    return copy;
}

bool slice_is_number(struct slice slice)
{
    char copy[FIELD_BYTES];

    return numbers_is_one(slice_copy(slice, copy));
}

bool slice_to_real(struct slice slice, double *value)
{
    char copy[FIELD_BYTES];

    return numbers_parse(slice_copy(slice, copy), slice_has(slice, ',') ? ',' : '.', value);
}

int64_t slice_to_ns(struct slice seconds)
{
    const char *mark = seconds.start;
    uint64_t ns = 0;

    for (; mark < seconds.end && strchr(DECIMAL_DIGITS, *mark); mark++) {
        ns = 10 * ns + (uint64_t)(*mark - '0');
    }
    struct slice decimals = {mark < seconds.end ? mark + 1 : mark, seconds.end};
    if (mark == seconds.start || mark - seconds.start > MAX_SECONDS_DIGITS ||
        (mark < seconds.end &&
         !(strchr(".,", *mark) && slice_is_made_of(decimals, DECIMAL_DIGITS)))) {
        return MISSING;
    }
    for (size_t i = 0; i < NS_DIGITS; i++) {
        ns = 10 * ns + (i < slice_length(decimals) ? (uint64_t)(decimals.start[i] - '0') : 0);
    }
    return ns < INT64_MAX / 2 ? (int64_t)ns : MISSING;
}
