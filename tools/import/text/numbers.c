#include "tools/import/text/numbers.h"

#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER_BYTES = 96,
    USUAL_GROUP = 3,
    INDIAN_GROUP = 2,
    CHINESE_GROUP = 4,
};

static size_t separator_length(const char *text)
{
    /* No-break, narrow and thin spaces, a curly apostrophe, Arabic's mark, and Latin-1's space. */
    static const char *const wide[] = {"\u00a0", "\u202f", "\u2009", "\u2019", "\u066c", "\xa0"};

    if (*text == ',' || *text == '.' || *text == '\'' || *text == ' ') {
        return 1;
    }
    for (size_t i = 0; (unsigned char)*text > 0x7f && i < COUNT_OF(wide); i++) {
        if (text_starts_with(text, wide[i])) {
            return strlen(wide[i]);
        }
    }
    return 0;
}

void numbers_respell_mark(char *line)
{
    static const char arabic_mark[] = "\u066b";
    char *write = strstr(line, arabic_mark);

    for (const char *read = write; read; write++) {
        if (text_starts_with(read, arabic_mark)) {
            *write = '.';
            read += strlen(arabic_mark);
        } else {
            *write = *read;
            read = *read != '\0' ? read + 1 : NULL;
        }
    }
}

static size_t exponent_length(const char *text)
{
    if (*text != 'e' && *text != 'E') {
        return 0;
    }
    size_t start = text[1] == '+' || text[1] == '-' ? 2 : 1;
    size_t digits = strspn(text + start, DECIMAL_DIGITS);
    return digits > 0 ? start + digits : 0;
}

size_t numbers_length(const char *text, bool with_spaces)
{
    size_t length = strspn(text, DECIMAL_DIGITS);

    while (length > 0) {
        size_t separator = separator_length(text + length);
        size_t digits = separator > 0 ? strspn(text + length + separator, DECIMAL_DIGITS) : 0;
        if (digits == 0 || (text[length] == ' ' && !(with_spaces && digits == USUAL_GROUP))) {
            return length + exponent_length(text + length);
        }
        length += separator + digits;
    }
    return 0;
}

/*
 * Copies the digits before the decimal mark, and returns where they end; NULL if they are grouped
 * as no locale does it. Fours could be decimals, so they pass only where there is no mark.
 */
static const char *copy_whole_part(const char *text, char decimal_mark, char *digits)
{
    size_t first = strspn(text, DECIMAL_DIGITS);
    const char *separator = text + first;
    size_t width = *separator == decimal_mark ? 0 : separator_length(separator);
    const char *rest = separator;
    size_t middle = 0;
    size_t last = 0;

    digits = mempcpy(digits, text, first);
    while (width > 0 && strncmp(rest, separator, width) == 0) {
        if (middle > 0 && last != middle) {
            return NULL;
        }
        middle = last;
        last = strspn(rest + width, DECIMAL_DIGITS);
        if (last == 0) {
            return NULL;
        }
        digits = mempcpy(digits, rest + width, last);
        rest += width + last;
    }
    *digits = '\0';
    size_t leading = middle > 0 ? middle : last;
    bool in_threes = last == USUAL_GROUP && (leading == USUAL_GROUP || leading == INDIAN_GROUP);
    bool in_fours = decimal_mark == '\0' && last == CHINESE_GROUP && leading == CHINESE_GROUP;
    bool is_well_grouped = (in_threes || in_fours) && first <= leading && *text != '0';
    return first > 0 && (width == 0 || is_well_grouped) ? rest : NULL;
}

static bool is_too_long(const char *text)
{
    return strnlen(text, MAX_NUMBER_BYTES) == MAX_NUMBER_BYTES;
}

bool numbers_parse_whole(const char *text, int64_t *value)
{
    char digits[MAX_NUMBER_BYTES];
    const char *rest = is_too_long(text) ? NULL : copy_whole_part(text, '\0', digits);

    if (!rest || *rest != '\0') {
        return false;
    }
    errno = 0;
    *value = strtoll(digits, NULL, 10);
    return errno == 0;
}

bool numbers_parse(const char *text, char decimal_mark, double *value)
{
    char plain[MAX_NUMBER_BYTES];
    const char *rest = is_too_long(text) ? NULL : copy_whole_part(text, decimal_mark, plain);

    if (!rest) {
        return false;
    }
    char *end = strchr(plain, '\0');
    if (*rest == decimal_mark && isdigit((unsigned char)rest[1])) {
        size_t decimals = strspn(rest + 1, DECIMAL_DIGITS);
        *end++ = '.';
        end = mempcpy(end, rest + 1, decimals);
        rest += 1 + decimals;
    }
    if (rest[exponent_length(rest)] != '\0') {
        return false;
    }
    memcpy(end, rest, strlen(rest) + 1);
    *value = strtod(plain, NULL);
    return isfinite(*value);
}

bool numbers_parse_count(const char *text, int64_t *value)
{
    double real = 0;

    if (numbers_parse_whole(text, value)) {
        return true;
    }
    bool is_whole =
        numbers_parse(text, '.', &real) && real == floor(real) && real < (double)INT64_MAX;
    *value = is_whole ? (int64_t)real : MISSING;
    return is_whole;
}

struct number_readings numbers_read_both_ways(const char *text)
{
    struct number_readings readings = {0};

    readings.fits_point = numbers_parse(text, '.', &readings.with_point);
    readings.fits_comma = numbers_parse(text, ',', &readings.with_comma);
    return readings;
}

void numbers_observe(struct number_evidence *evidence, const char *text, int64_t line)
{
    struct number_readings readings = numbers_read_both_ways(text);
    int64_t *proof = readings.fits_point ? &evidence->point_line : &evidence->comma_line;

    if (readings.fits_point != readings.fits_comma && *proof == 0) {
        *proof = line;
    }
}

bool numbers_is_one(const char *text)
{
    double value = 0;

    return numbers_parse(text, '.', &value) || numbers_parse(text, ',', &value);
}
