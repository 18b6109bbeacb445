/* ThreadSanitizer and MemorySanitizer judge our calls of libc too, and hang or end the program. */
#ifndef PRELOAD_SUPPORT_CHECKERS_H
#define PRELOAD_SUPPORT_CHECKERS_H

#include <stddef.h>

extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));

/* The name of the one that the program was built with and we were not, or NULL. */
static inline const char *checkers_find(void)
{
#ifndef __SANITIZE_THREAD__
    if (__tsan_init) {
        return "thread";
    }
#endif
    return __msan_init ? "memory" : NULL;
}

#endif
