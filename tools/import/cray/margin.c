#include "tools/import/cray/margin.h"

#include <ctype.h>

/* No job has as many ranks, and no clock of seconds since 1970 reads less. */
#define LEAST_EPOCH INT64_C(100000000)

enum {
    EPOCH_DIGITS = 10,
    EPOCH_NS_DIGITS = 19,
    MAX_DATE_BYTES = 24,
    YEAR_DIGITS = 4,
};

static size_t count_digits(struct slice scan)
{
    const char *start = scan.start;

    while (scan_is_at_digit(&scan)) {
        scan.start++;
    }
    return (size_t)(scan.start - start);
}

static bool take_fraction(struct slice *scan, int64_t seconds, int64_t *ns)
{
    if (seconds >= INT64_MAX / NS_PER_SECOND) {
        return false;
    }
    *ns = seconds * NS_PER_SECOND;
    if (scan_text(scan, ".") || scan_text(scan, ",")) {
        int64_t fraction = 0;
        for (int place = 0; place < 9; place++) {
            fraction = fraction * 10 + (scan_is_at_digit(scan) ? *scan->start++ - '0' : 0);
        }
        while (scan_is_at_digit(scan)) {
            scan->start++;
        }
        *ns += fraction;
    }
    return true;
}

/* Milliseconds, microseconds or nanoseconds since 1970, as `date +%s%N` prints them. */
static bool take_fine_epoch(struct slice *scan, int64_t *ns)
{
    size_t digits = count_digits(*scan);

    if (digits <= EPOCH_DIGITS || digits > EPOCH_NS_DIGITS || (digits - EPOCH_DIGITS) % 3 != 0 ||
        *scan->start > '8') {
        return false;
    }
    *ns = 0;
    for (size_t place = 0; place < EPOCH_NS_DIGITS; place++) {
        *ns = *ns * 10 + (place < digits ? *scan->start++ - '0' : 0);
    }
    return true;
}

/* Moves to the hours before the first colon. Midnight is told from the time of day. */
static void skip_date(struct slice *scan)
{
    const char *hours = memchr(scan->start, ':', slice_length(*scan));

    while (hours && hours > scan->start && isdigit((unsigned char)hours[-1])) {
        hours--;
    }
    size_t length = hours ? (size_t)(hours - scan->start) : 0;
    if (length <= MAX_DATE_BYTES && !memchr(scan->start, ']', length)) {
        scan->start += length;
    }
}

/* What `date` puts after the time: " PM UTC 2026", or a part of that. */
static void take_zone_and_year(struct slice *scan, int64_t hours, int64_t *ns)
{
    if (scan_text(scan, " PM")) {
        *ns += hours < 12 ? NS_PER_SECOND * 12 * 3600 : 0;
    } else if (scan_text(scan, " AM")) {
        *ns -= hours == 12 ? NS_PER_SECOND * 12 * 3600 : 0;
    }
    struct slice rest = *scan;
    scan_blanks(&rest);
    while (!scan_is_done(&rest) && isupper((unsigned char)*rest.start)) {
        scan->start = ++rest.start;
    }
    scan_blanks(&rest);
    if (count_digits(rest) == YEAR_DIGITS && slice_length(rest) > YEAR_DIGITS &&
        rest.start[YEAR_DIGITS] != ':') {
        scan->start = rest.start + YEAR_DIGITS;
    }
}

static bool take_time_of_day(struct slice *scan, int64_t *ns)
{
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;

    skip_date(scan);
    if (!scan_number(scan, &hours) || !scan_text(scan, ":") || !scan_number(scan, &minutes) ||
        !scan_text(scan, ":") || !scan_number(scan, &seconds) || hours > 24 || minutes > 59 ||
        !take_fraction(scan, (hours * 60 + minutes) * 60 + seconds, ns)) {
        return false;
    }
    while (!scan_is_done(scan) && *scan->start && strchr("Z+-:0123456789", *scan->start)) {
        scan->start++;
    }
    take_zone_and_year(scan, hours, ns);
    return true;
}

static bool ends_time(struct slice *scan, bool is_bracketed)
{
    if (is_bracketed) {
        return scan_text(scan, "]");
    }
    return scan_text(scan, " | ") || scan_text(scan, ": ") || scan_text(scan, " ") ||
           scan_text(scan, "\t");
}

static bool take_seconds(struct slice *scan, bool is_bracketed, int64_t *ns)
{
    int64_t seconds = 0;

    if (take_fine_epoch(scan, ns)) {
        return true;
    }
    if (!scan_number(scan, &seconds) || scan_is_done(scan)) {
        return false;
    }
    /* "3:" and "[3]" are ranks, and "[1,3]" is Open MPI's label. */
    bool is_like_label = is_bracketed ? *scan->start != '.' : *scan->start == ':';
    return (!is_like_label || seconds >= LEAST_EPOCH) && take_fraction(scan, seconds, ns);
}

/* "12.5 ", "10:16:25.5 ", or either in brackets. */
static bool take_time(struct slice *scan, struct cray_margin *margin)
{
    struct slice start = *scan;
    bool is_bracketed = scan_text(&start, "[");
    int64_t ns = 0;

    scan_blanks(&start);
    struct slice rest = start;
    bool is_seconds = take_seconds(&rest, is_bracketed, &ns) && ends_time(&rest, is_bracketed);
    if (!is_seconds) {
        rest = start;
        if (!take_time_of_day(&rest, &ns) || !ends_time(&rest, is_bracketed)) {
            return false;
        }
    }
    margin->ns = ns;
    margin->is_time_of_day = !is_seconds;
    *scan = rest;
    return true;
}

/* A node's name has a digit, which tells "nid001 3:" from a program's "step 3:". */
static void skip_node(struct slice *scan)
{
    struct slice rest = *scan;
    bool has_digit = false;

    if (scan_is_done(scan) || !isalpha((unsigned char)*scan->start)) {
        return;
    }
    for (; !scan_is_done(&rest) && *rest.start != ' '; rest.start++) {
        has_digit |= scan_is_at_digit(&rest);
    }
    scan_blanks(&rest);
    *scan = has_digit ? rest : *scan;
}

static bool skip_word_rank(struct slice *scan)
{
    bool has_word = scan_text(scan, "rank") || scan_text(scan, "Rank");

    scan_blanks(scan);
    return has_word;
}

/* Slurm's "3: ", PALS's "nid001 3: ", MPICH's "[3] ", Open MPI's "[1,3]<stderr>:", "rank 3: ". */
static bool take_rank(struct slice *scan, struct cray_margin *margin)
{
    struct slice rest = *scan;
    int64_t rank = 0;
    bool is_label = false;

    if (scan_text(&rest, "[")) {
        skip_word_rank(&rest);
        is_label = scan_number(&rest, &rank) &&
                   (!scan_text(&rest, ",") || scan_number(&rest, &rank)) && scan_text(&rest, "]");
        if (!scan_text(&rest, "<stderr>")) {
            scan_text(&rest, "<stdout>");
        }
        scan_text(&rest, ":");
    } else {
        if (!skip_word_rank(&rest)) {
            skip_node(&rest);
        }
        is_label = scan_number(&rest, &rank) && scan_text(&rest, ":") && !scan_is_at_digit(&rest);
    }
    if (is_label) {
        margin->rank = rank;
        *scan = rest;
    }
    return is_label;
}

struct cray_margin cray_margin_parse(struct slice text)
{
    struct cray_margin margin = CRAY_MARGIN_EMPTY;

    scan_blanks(&text);
    while (!scan_is_done(&text) && ((margin.ns == MISSING && take_time(&text, &margin)) ||
                                    (margin.rank == MISSING && take_rank(&text, &margin)))) {
        scan_blanks(&text);
    }
    margin.has_other_text = !scan_is_done(&text);
    return margin;
}

bool cray_margin_is_cut(struct slice first, struct slice later)
{
    struct cray_margin one = cray_margin_parse(first);
    struct cray_margin other = cray_margin_parse(later);

    if (other.rank != MISSING && one.rank == MISSING) {
        return true;
    }
    if (other.ns == MISSING) {
        /* Slurm pads its labels to one width. */
        return one.rank != MISSING && scan_is_at_digit(&first) &&
               slice_length(first) < slice_length(later) && *later.start != '[';
    }
    if (one.ns == MISSING || one.is_time_of_day != other.is_time_of_day) {
        return true;
    }
    /* Without its first digit, a number is less than half of what it was. */
    return !one.is_time_of_day && (one.ns - other.ns > 100 * NS_PER_SECOND ||
                                   (one.ns < other.ns / 2 && other.ns > 100 * NS_PER_SECOND));
}
