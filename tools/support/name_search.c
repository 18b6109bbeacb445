#include "tools/support/name_search.h"

#include "tools/support/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define SEPARATOR ", "

static void remember(struct name_search *search, const char *name)
{
    char item[sizeof search->others];
    size_t used = strlen(search->others);
    size_t length = (size_t)snprintf(item, sizeof item, SEPARATOR "%s" SEPARATOR, name);
    /* Neighbours share a separator. */
    size_t start = used > 0 ? used - strlen(SEPARATOR) : 0;

    if (strstr(search->others, item)) {
        return;
    }
    if (start + length < sizeof search->others) {
        memcpy(search->others + start, item, length + 1);
    } else {
        search->has_more = true;
    }
}

bool name_search_offer(struct name_search *search, const char *name)
{
    /* As a pattern, a name such as operator[] or [CUDA calls] would not match itself. */
    bool matches =
        name && (text_equals(search->pattern, name) || fnmatch(search->pattern, name, 0) == 0);

    search->has_matched |= matches;
    if (name && !search->has_matched) {
        remember(search, name);
    }
    return matches;
}

bool name_search_check(const struct name_search *search, const char *flag, const char *noun)
{
    int length = (int)strlen(search->others) - 2 * (int)strlen(SEPARATOR);

    if (!search->pattern || search->has_matched) {
        return true;
    }
    if (length < 0) {
        return complain("%s \"%s\" matches no %s%s", flag, search->pattern, noun,
                        search->has_more ? "" : ": there are none");
    }
    return complain("%s \"%s\" matches no %s; there are: %.*s%s", flag, search->pattern, noun,
                    length, search->others + strlen(SEPARATOR),
                    search->has_more ? ", and more" : "");
}
