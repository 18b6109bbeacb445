#include "preload/process/environment.h"

#include "preload/support/system.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

static size_t count_variables(char *const *list)
{
    size_t count = 0;

    while (list[count]) {
        count++;
    }
    return count;
}

static const ElfW(auxv_t) * find_auxiliary_vector(char **original)
{
    char **word = original + count_variables(original);

    /* Each unsetenv leaves one more. */
    while (!*word) {
        word++;
    }
    return (const void *)word;
}

static void append_auxiliary_vector(char **original, size_t count)
{
    const ElfW(auxv_t) *vector = find_auxiliary_vector(original);
    size_t list_bytes = (count + 1) * sizeof *environ;
    size_t vector_bytes = sizeof *vector;

    for (size_t i = 0; vector[i].a_type != AT_NULL; i++) {
        vector_bytes += sizeof *vector;
    }
    char **list = system_allocate(list_bytes + vector_bytes);
    if (list) {
        memcpy(list, environ, list_bytes);
        memcpy(list + count + 1, vector, vector_bytes);
        environ = list;
    }
}

/* The kernel's variables lie at the top of the stack, above any that were set since. */
static void put_highest_last(size_t count)
{
    size_t highest = 0;

    for (size_t i = 1; i < count; i++) {
        if ((uintptr_t)environ[i] > (uintptr_t)environ[highest]) {
            highest = i;
        }
    }
    char *variable = environ[highest];
    memmove(environ + highest, environ + highest + 1, (count - highest - 1) * sizeof *environ);
    environ[count - 1] = variable;
}

void environment_restore_layout(char **original)
{
    size_t count = environ ? count_variables(environ) : 0;

    if (count == 0) {
        return;
    }
    if (environ != original) {
        append_auxiliary_vector(original, count);
    }
    put_highest_last(count);
}
