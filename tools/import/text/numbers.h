/*
 * Numbers as any locale prints them. Digits may be grouped by commas, dots, apostrophes or any kind
 * of space, in threes or the Indian way. Only a number such as 1.234 can be read in two ways, and
 * then the file's other numbers decide: show them all to numbers_observe() before reading any.
 */
#ifndef TOOLS_IMPORT_TEXT_NUMBERS_H
#define TOOLS_IMPORT_TEXT_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DECIMAL_DIGITS "0123456789"

/* The first lines that prove each decimal mark. Zeroed knows nothing. */
struct number_evidence {
    int64_t point_line;
    int64_t comma_line;
};

/* A text as a number with each decimal mark. */
struct number_readings {
    bool fits_point;
    bool fits_comma;
    double with_point;
    double with_comma;
};

/*
 * The bytes of the unsigned number that the text starts with, so 5 for "1,5e3ms"; 0 if there is
 * none. It takes in a plain space only if asked to, and only before a group of three digits.
 */
size_t numbers_length(const char *text, bool with_spaces);

/* Respells Arabic's decimal mark as a point, in place. */
void numbers_respell_mark(char *line);

/* These take the whole of a text. Anything that is no number proves nothing. */
void numbers_observe(struct number_evidence *evidence, const char *text, int64_t line);
/* True if it is a number with either decimal mark. */
bool numbers_is_one(const char *text);
/* For what cannot have a fraction, and so needs no evidence. False if it is anything else. */
bool numbers_parse_whole(const char *text, int64_t *value);
/* The same, also as a data frame or a spreadsheet writes it back: 90.0, or 9.0E+01. */
bool numbers_parse_count(const char *text, int64_t *value);
/* With a known decimal mark, '.' or ','. False if it is then no number. */
bool numbers_parse(const char *text, char decimal_mark, double *value);
struct number_readings numbers_read_both_ways(const char *text);

#endif
