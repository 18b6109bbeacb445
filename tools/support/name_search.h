/* A user's pattern for names, which can say what there was to choose from if it matched none. */
#ifndef TOOLS_SUPPORT_NAME_SEARCH_H
#define TOOLS_SUPPORT_NAME_SEARCH_H

#include <stdbool.h>

/* Set the pattern, and zero the rest. */
struct name_search {
    /* A name, or a shell's pattern. NULL is no search. */
    const char *pattern;
    bool has_matched;
    /* The first few names that were offered, with commas around each. */
    char others[240];
    bool has_more;
};

/* Whether it matches. NULL does not. */
bool name_search_offer(struct name_search *search, const char *name);
/* Complains and returns false if there is a pattern, and nothing has matched it. */
bool name_search_check(const struct name_search *search, const char *flag, const char *noun);

#endif
