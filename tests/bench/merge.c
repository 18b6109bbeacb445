/* Has the tool merge 100 ranks' profiles and 1,000, each of the same 1,000 call sites. */
#include "tools/support/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FEW = 100,
    MANY = 1000,
    SITES = 1000,
    SITES_IN_A_FUNCTION = 10,
    /* Half of them before the long run and half after, so that a change of load evens out. */
    SHORT_RUNS = 4,
    FIRST_INPUT = 4,
};

struct cost {
    double cpu_seconds;
    double peak_mib;
};

static void write_site_lists(FILE *file, int rank)
{
    fputs("\"frames\":[", file);
    for (int site = 0; site < SITES; site++) {
        fprintf(file, "%s{\"function\":\"step_%d\",\"file\":\"/src/model.cu\",\"line\":%d}",
                site ? "," : "", site / SITES_IN_A_FUNCTION, site + 1);
    }
    fputs("],\"paths\":[{\"frame\":0}", file);
    for (int site = 1; site < SITES; site++) {
        fprintf(file, ",{\"parent\":0,\"frame\":%d}", site);
    }
    fputs("],\"calls\":[", file);
    for (int site = 0; site < SITES; site++) {
        int ns = 1000 + (site * 31 + rank * 17) % 9000;
        fprintf(file,
                "%s{\"path\":%d,\"kind\":\"cuda\",\"api\":\"cudaGetDevice\",\"calls\":1,"
                "\"errors\":0,\"unfinished\":0,\"bytes\":0,\"total_ns\":%d,\"min_ns\":%d,"
                "\"max_ns\":%d,\"events\":[%d]}",
                site ? "," : "", site, ns, ns, ns, site % 3);
    }
    fputs("]", file);
}

static bool write_profile(const char *path, int rank)
{
    FILE *file = fopen(path, "w");

    if (!file) {
        return false;
    }
    fprintf(file,
            "{\"format\":\"profshim-profile\",\"version\":1,\"processes\":[{\"program\":\"model\","
            "\"pid\":%d,\"rank\":%d,\"wall_ns\":9000000,\"cpu_ns\":8000000,\"finished\":true,"
            "\"exit\":0,\"sample_hz\":200,\"gpu_tracing\":\"complete\","
            "\"events\":[{\"name\":\"page-faults\",\"source\":\"getrusage\"}],",
            1000 + rank, rank);
    write_site_lists(file, rank);
    fputs("}]}\n", file);
    return fclose(file) == 0;
}

/* Adds a run on the first `count` inputs to the cost. */
static bool report(const char **words, int count, double share, struct cost *cost)
{
    struct rusage usage;
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        words[FIRST_INPUT + count] = NULL;
        execv(words[0], (char **)words);
        _exit(EXIT_FAILURE);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        return false;
    }
    cost->cpu_seconds += share * ((double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                  (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    cost->peak_mib += share * (double)usage.ru_maxrss / 1024;
    return true;
}

static bool measure(const char **words)
{
    struct cost few = {0};
    struct cost many = {0};

    for (int run = 0; run < SHORT_RUNS; run++) {
        if ((run == SHORT_RUNS / 2 && !report(words, MANY, 1, &many)) ||
            !report(words, FEW, 1.0 / SHORT_RUNS, &few)) {
            return false;
        }
    }
    printf("%-36s %8.2f s   %6.3f x 100 profiles (%.2f s); at most 12 is the target\n",
           "merge 1,000 profiles of 1,000 sites", many.cpu_seconds,
           many.cpu_seconds / few.cpu_seconds, few.cpu_seconds);
    printf("%-36s %8.1f MiB %6.3f x 100 profiles (%.1f MiB)\n", "its peak memory", many.peak_mib,
           many.peak_mib / few.peak_mib, few.peak_mib);
    return true;
}

int main(int argc, char **argv)
{
    const char *words[FIRST_INPUT + MANY + 1] = {argv[1], "report", "-o", "/dev/null"};
    char folder[] = "/tmp/profshim-bench-XXXXXX";
    struct pool pool = {0};
    bool works = argc == 2 && mkdtemp(folder);
    int count = 0;

    for (; works && count < MANY; count++) {
        words[FIRST_INPUT + count] = pool_format(&pool, "%s/%d.json", folder, count);
        works = write_profile(words[FIRST_INPUT + count], count);
    }
    works = works && measure(words);
    while (count > 0) {
        unlink(words[FIRST_INPUT + --count]);
    }
    rmdir(folder);
    pool_free(&pool);
    return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
