/* Splits a line into stretches, which point into it and leave it as it is. */
#ifndef TOOLS_IMPORT_FIELDS_H
#define TOOLS_IMPORT_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLANKS " \t"
#define DECIMAL_DIGITS "0123456789"

enum {
    MAX_FIELDS = 48,
    FIELD_BYTES = 512,
};

struct stretch {
    const char *start;
    const char *end;
};

/* What is past the last one that fits is left out. Those past the count are empty. */
struct fields {
    struct stretch items[MAX_FIELDS + 4];
    size_t count;
};

/* By runs of blanks. */
void fields_split_words(struct fields *fields, const char *text);
/* Each is without the blanks and quotes around it. A separator in quotes is text. */
void fields_split_by(struct fields *fields, const char *text, const char *separator);

size_t stretch_length(struct stretch stretch);
bool stretch_equals(struct stretch stretch, const char *text);
bool stretch_has(struct stretch stretch, char character);
/* False if it is empty. */
bool stretch_is_made_of(struct stretch stretch, const char *characters);
/* Returns the copy, which is empty if it would not fit. */
char *stretch_copy(struct stretch stretch, char copy[FIELD_BYTES]);
bool stretch_is_number(struct stretch stretch);
/* For a number that is never grouped, so that a dot or a comma is its decimal mark. */
bool stretch_to_real(struct stretch stretch, double *value);
/* The same, exactly, from seconds. Missing if it is no such number. */
int64_t stretch_to_ns(struct stretch seconds);

#endif
