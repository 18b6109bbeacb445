/* What another compiler would make of data directives and a routine. */
#include "program.h"

void runtime_start(void);
void runtime_enter(const char *name, const void *host, size_t device, size_t bytes);
void runtime_exit(const void *host, size_t bytes_out);
void runtime_create(const char *name, const void *host, size_t device, size_t bytes);

static double named[100];
static double unnamed[10];

int main(void)
{
    runtime_start();
    runtime_enter("u(:)", named, 0xd000, sizeof named);    /* @enter */
    runtime_create("u(2:3)", named + 1, 0xd008, 16);       /* It is present. */
    runtime_create(NULL, unnamed, 0xe000, sizeof unnamed); /* @routine */
    runtime_exit(named, 80);                               /* @exit */
    return 0;
}
