/* Relies on how the kernel lays out a program's arguments and environment. */
#include "../program.h"

#include <link.h>
#include <sys/wait.h>

/* As setproctitle does: the room for a title ends with the last variable. */
static void set_title(char **argv, char **end_of_environment)
{
    char *last = end_of_environment[-1];

    memset(argv[0], 0, (size_t)(last + strlen(last) - argv[0]));
    memcpy(argv[0], "title", sizeof "title");
}

static unsigned long find_page_size(char **end_of_environment)
{
    const ElfW(auxv_t) *entry = (const void *)(end_of_environment + 1);

    while (entry->a_type != AT_NULL && entry->a_type != AT_PAGESZ) {
        entry++;
    }
    return entry->a_type == AT_PAGESZ ? entry->a_un.a_val : 0;
}

int main(int argc, char **argv, char **environment)
{
    char **end = environment;

    while (*end) {
        end++;
    }
    printf("pages of %lu bytes\n", find_page_size(end));
    fflush(stdout);
    /* Perl takes the room only if the first variable follows the last argument. */
    CHECK(environment[0] == argv[argc - 1] + strlen(argv[argc - 1]) + 1);
    set_title(argv, end);
    empty_region("titled");
    if (fork() == 0) {
        empty_region("worker");
    }
    wait(NULL);
    return 0;
}
