#include "tools/import/fields.h"

#include "tools/import/numbers.h"

#include <string.h>

enum {
    NS_DIGITS = 9,
    MAX_SECONDS_DIGITS = 10,
};

static void end_fields(struct fields *fields, const char *end)
{
    for (size_t i = fields->count; i < COUNT_OF(fields->items); i++) {
        fields->items[i] = (struct stretch){end, end};
    }
}

void fields_split_words(struct fields *fields, const char *text)
{
    fields->count = 0;
    for (text += strspn(text, BLANKS); *text != '\0' && fields->count < MAX_FIELDS;
         text += strspn(text, BLANKS)) {
        const char *end = text + strcspn(text, BLANKS);
        fields->items[fields->count++] = (struct stretch){text, end};
        text = end;
    }
    end_fields(fields, text);
}

static struct stretch trimmed(const char *start, const char *end)
{
    while (start < end && strchr(BLANKS "\"", *start)) {
        start++;
    }
    while (start < end && strchr(BLANKS "\"", end[-1])) {
        end--;
    }
    return (struct stretch){start, end};
}

void fields_split_by(struct fields *fields, const char *text, const char *separator)
{
    const char *end = text;

    fields->count = 0;
    while (fields->count < MAX_FIELDS) {
        const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
        end = strstr(quote ? quote : text, separator);
        end = end ? end : strchr(text, '\0');
        fields->items[fields->count++] = trimmed(text, end);
        if (*end == '\0') {
            break;
        }
        text = end + strlen(separator);
    }
    end_fields(fields, end);
}

size_t stretch_length(struct stretch stretch)
{
    return (size_t)(stretch.end - stretch.start);
}

bool stretch_equals(struct stretch stretch, const char *text)
{
    return stretch_length(stretch) == strlen(text) &&
           strncmp(stretch.start, text, stretch_length(stretch)) == 0;
}

bool stretch_has(struct stretch stretch, char character)
{
    return stretch.start < stretch.end && memchr(stretch.start, character, stretch_length(stretch));
}

bool stretch_is_made_of(struct stretch stretch, const char *characters)
{
    return stretch.start < stretch.end &&
           strspn(stretch.start, characters) >= stretch_length(stretch);
}

char *stretch_copy(struct stretch stretch, char copy[FIELD_BYTES])
{
    size_t length = stretch_length(stretch);

    copy[0] = '\0';
    if (length > 0 && length < FIELD_BYTES) {
        *(char *)mempcpy(copy, stretch.start, length) = '\0';
    }
    return copy;
}

bool stretch_is_number(struct stretch stretch)
{
    char copy[FIELD_BYTES];

    return numbers_is_one(stretch_copy(stretch, copy));
}

bool stretch_to_real(struct stretch stretch, double *value)
{
    char copy[FIELD_BYTES];

    return numbers_parse(stretch_copy(stretch, copy), stretch_has(stretch, ',') ? ',' : '.', value);
}

int64_t stretch_to_ns(struct stretch seconds)
{
    const char *mark = seconds.start;
    uint64_t ns = 0;

    for (; mark < seconds.end && strchr(DECIMAL_DIGITS, *mark); mark++) {
        ns = 10 * ns + (uint64_t)(*mark - '0');
    }
    struct stretch decimals = {mark < seconds.end ? mark + 1 : mark, seconds.end};
    if (mark == seconds.start || mark - seconds.start > MAX_SECONDS_DIGITS ||
        (mark < seconds.end &&
         !(strchr(".,", *mark) && stretch_is_made_of(decimals, DECIMAL_DIGITS)))) {
        return MISSING;
    }
    for (size_t i = 0; i < NS_DIGITS; i++) {
        ns = 10 * ns + (i < stretch_length(decimals) ? (uint64_t)(decimals.start[i] - '0') : 0);
    }
    return ns < INT64_MAX / 2 ? (int64_t)ns : MISSING;
}
