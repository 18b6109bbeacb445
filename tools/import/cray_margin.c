#include "tools/import/cray_margin.h"

#include <ctype.h>

static bool take_fraction(struct scan *scan, int64_t seconds, int64_t *ns)
{
    if (seconds >= INT64_MAX / NS_PER_SECOND) {
        return false;
    }
    *ns = seconds * NS_PER_SECOND;
    if (scan_text(scan, ".") || scan_text(scan, ",")) {
        int64_t fraction = 0;
        for (int place = 0; place < 9; place++) {
            fraction = fraction * 10 + (scan_is_at_digit(scan) ? *scan->next++ - '0' : 0);
        }
        while (scan_is_at_digit(scan)) {
            scan->next++;
        }
        *ns += fraction;
    }
    return true;
}

/* "2026-03-01T", "2026-03-01 " or "Mar 01 ". Midnight is told from the time of day. */
static void skip_date(struct scan *scan)
{
    struct scan rest = *scan;
    int64_t part = 0;

    if (scan_number(&rest, &part)) {
        if (scan_text(&rest, "-") && scan_number(&rest, &part) && scan_text(&rest, "-") &&
            scan_number(&rest, &part) && (scan_text(&rest, "T") || scan_text(&rest, " "))) {
            *scan = rest;
        }
    } else if (scan_length(rest) > strlen("Mar") && isalpha((unsigned char)*rest.next)) {
        rest.next += strlen("Mar");
        scan_blanks(&rest);
        if (scan_number(&rest, &part) && scan_text(&rest, " ")) {
            *scan = rest;
        }
    }
}

static bool take_time_of_day(struct scan *scan, int64_t *ns)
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
    while (!scan_is_done(scan) && *scan->next && strchr("Z+-:0123456789", *scan->next)) {
        scan->next++;
    }
    return true;
}

static bool ends_time(struct scan *scan, bool is_bracketed)
{
    return is_bracketed ? scan_text(scan, "]") : scan_text(scan, " ") || scan_text(scan, "\t");
}

/* "12.5 ", "10:16:25.5 ", or either in brackets. */
static bool take_time(struct scan *scan, struct cray_margin *margin)
{
    struct scan start = *scan;
    bool is_bracketed = scan_text(&start, "[");
    int64_t seconds = 0;
    int64_t ns = 0;

    scan_blanks(&start);
    struct scan rest = start;
    /* In brackets, a whole number is a rank, and a comma is part of Open MPI's label. */
    bool is_seconds = scan_number(&rest, &seconds) && !scan_is_done(&rest) &&
                      (!is_bracketed || *rest.next == '.') && take_fraction(&rest, seconds, &ns) &&
                      ends_time(&rest, is_bracketed);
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
static void skip_node(struct scan *scan)
{
    struct scan rest = *scan;
    bool has_digit = false;

    if (scan_is_done(scan) || !isalpha((unsigned char)*scan->next)) {
        return;
    }
    for (; !scan_is_done(&rest) && *rest.next != ' '; rest.next++) {
        has_digit |= scan_is_at_digit(&rest);
    }
    scan_blanks(&rest);
    *scan = has_digit ? rest : *scan;
}

/* Slurm's "3: ", PALS's "nid001 3: ", MPICH's "[3] " or Open MPI's "[1,3]<stderr>:". */
static bool take_rank(struct scan *scan, struct cray_margin *margin)
{
    struct scan rest = *scan;
    int64_t rank = 0;
    bool is_label = false;

    if (scan_text(&rest, "[")) {
        is_label = scan_number(&rest, &rank) &&
                   (!scan_text(&rest, ",") || scan_number(&rest, &rank)) && scan_text(&rest, "]");
        if (scan_text(&rest, "<stderr>") || scan_text(&rest, "<stdout>")) {
            scan_text(&rest, ":");
        }
    } else {
        skip_node(&rest);
        is_label = scan_number(&rest, &rank) && scan_text(&rest, ":") && !scan_is_at_digit(&rest);
    }
    if (is_label) {
        margin->rank = rank;
        *scan = rest;
    }
    return is_label;
}

struct cray_margin cray_margin_parse(struct scan text)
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

bool cray_margin_is_cut(struct scan first, struct scan later)
{
    struct cray_margin one = cray_margin_parse(first);
    struct cray_margin other = cray_margin_parse(later);

    if (other.rank != MISSING && one.rank == MISSING) {
        return true;
    }
    if (other.ns == MISSING) {
        /* Slurm pads its labels to one width. */
        return one.rank != MISSING && scan_is_at_digit(&first) &&
               scan_length(first) < scan_length(later) && *later.next != '[';
    }
    if (one.ns == MISSING || one.is_time_of_day != other.is_time_of_day) {
        return true;
    }
    /* Without its first digit, a number is less than half of what it was. */
    return !one.is_time_of_day && (one.ns - other.ns > 100 * NS_PER_SECOND ||
                                   (one.ns < other.ns / 2 && other.ns > 100 * NS_PER_SECOND));
}
