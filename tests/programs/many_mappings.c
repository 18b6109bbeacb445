/* Usage: many-mappings SCENARIO COUNT. Makes that many mappings, and prints its peak memory. */
#include "program.h"

#include <openacc.h>
#include <signal.h>

enum {
    BYTES = 256,
    PARTS = 1000000,
    LOCAL_PARTS = 20000,
    RECORDS_IN_A_PAGE = 50,
};

static long count;
static char same[BYTES];
static char parts[PARTS][BYTES];
static char neighbour[PARTS][8];

static void repeat(void)
{
    for (long i = 0; i < count; i++) {
        acc_copyin(same, BYTES); /* @repeat */
        acc_copyout(same, BYTES);
    }
}

static NOINLINE void map_once(void *host, size_t bytes)
{
    acc_copyin(host, bytes); /* @once */
    acc_delete(host, bytes);
}

static void distinct(void)
{
    for (long i = 0; i < count / 2; i++) {
        map_once(parts[i % PARTS], BYTES - (size_t)i % 2);
        map_once(neighbour[i % PARTS], 8);
    }
}

static void on_stack(void)
{
    char first[LOCAL_PARTS];
    char second[LOCAL_PARTS];

    for (long i = 0; i < count / 2; i++) {
        acc_create(&first[i % LOCAL_PARTS], 1);
        acc_create(&second[i % LOCAL_PARTS], 1);
        acc_delete(&first[i % LOCAL_PARTS], 1);
        acc_delete(&second[i % LOCAL_PARTS], 1);
    }
}

/* Every page of the history has a mapping that ends only when the others are done. */
static void long_lived(void)
{
    for (long i = 0; i < count; i++) {
        if (i % RECORDS_IN_A_PAGE == 0) {
            acc_create(parts[i / RECORDS_IN_A_PAGE], BYTES);
        } else {
            map_once(same, BYTES);
        }
    }
    for (long i = 0; i < count; i += RECORDS_IN_A_PAGE) {
        acc_delete(parts[i / RECORDS_IN_A_PAGE], BYTES);
    }
}

static void killed(void)
{
    repeat();
    acc_copyin(parts, BYTES); /* @left */
    raise(SIGKILL);
}

static void print_peak(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];

    CHECK(status);
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            printf("%ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
        }
    }
    fclose(status);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"repeat", repeat},         {"distinct", distinct}, {"on-stack", on_stack},
        {"long-lived", long_lived}, {"killed", killed},     {0},
    };

    CHECK(argc == 3);
    count = strtol(argv[2], NULL, 10);
    int status = run_scenario(scenarios, argc - 1, argv);
    print_peak();
    return status;
}
