/* What pipes and job launchers put before a line: a time and a rank, in either order. */
#ifndef TOOLS_IMPORT_CRAY_MARGIN_H
#define TOOLS_IMPORT_CRAY_MARGIN_H

#include "tools/import/text/slice.h"
#include "tools/profile/profile.h"

#define NS_PER_SECOND INT64_C(1000000000)

struct cray_margin {
    /* Either may be missing. */
    int64_t ns;
    int64_t rank;
    /* The time counts from midnight. */
    bool is_time_of_day;
    /* There is more, such as output of the program that lacked its newline. */
    bool has_other_text;
};

#define CRAY_MARGIN_EMPTY ((struct cray_margin){.ns = MISSING, .rank = MISSING})

struct cray_margin cray_margin_parse(struct slice text);
/* Whether the margin of a file's first line, going by a later one, has lost its beginning. */
bool cray_margin_is_cut(struct slice first, struct slice later);

#endif
