/* Usage: mappings LIBRARY TOOL PROGRAM. What a million OpenACC mappings cost, and their reports. */
#include "tools/profile/json_reader.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROFILE "p.json"
#define PRELOADED "PROFSHIM_OUTPUT=" PROFILE " PROFSHIM_REPORT=/dev/null LD_PRELOAD=\"$1\" "
#define YARDSTICK "--only-parse"

enum {
    MAPPINGS = 1000000
};

struct cost {
    double cpu_seconds;
    double peak_mib;
    /* The program prints its own peak, without the tool's. */
    double printed_mib;
};

static char **arguments;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

/* The command has our own arguments, and this program as $4. */
static struct cost run(const char *command)
{
    struct rusage usage = {0};
    char printed[32] = "";
    int status = -1;
    int output[2];

    require(pipe(output) == 0, "pipe");
    pid_t child = fork();
    if (child == 0) {
        dup2(output[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, "sh", arguments[1], arguments[2], arguments[3],
              arguments[0], NULL);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    require(child > 0 && wait4(child, &status, 0, &usage) == child && status == 0 &&
                read(output[0], printed, sizeof printed - 1) >= 0,
            command);
    close(output[0]);
    return (struct cost){
        .cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
        .peak_mib = (double)usage.ru_maxrss / 1024,
        .printed_mib = strtod(printed, NULL) / 1024,
    };
}

static double programs_own_seconds(void)
{
    struct profile profile = {0};

    require(profile_load(&profile, PROFILE) &&
                profile.processes.items[0].mappings.count == MAPPINGS,
            "the profile has every mapping");
    double seconds = (double)profile.processes.items[0].cpu_ns / 1e9;
    profile_free(&profile);
    return seconds;
}

static void print_cost(const char *name, struct cost cost, struct cost yardstick)
{
    printf("%-36s %8.2f s   %6.3f x Jansson's parse; %4.0f MiB, %.3f x\n", name, cost.cpu_seconds,
           cost.cpu_seconds / yardstick.cpu_seconds, cost.peak_mib,
           cost.peak_mib / yardstick.peak_mib);
}

static void measure(void)
{
    double bare_mib = run("\"$3\" distinct 1000000").printed_mib;
    double longer_mib = run(PRELOADED "\"$3\" distinct 3000000; rm " PROFILE).printed_mib;
    struct cost at_exit = run(PRELOADED "\"$3\" distinct 1000000");
    struct cost report = run("\"$2\" report -o /dev/null " PROFILE);
    struct cost table = run("\"$2\" report --table mappings --format csv -o /dev/null " PROFILE);
    struct cost yardstick = run("\"$4\" " YARDSTICK);

    /* Last, since a child's peak starts at our own memory. */
    at_exit.cpu_seconds -= programs_own_seconds();
    printf("%-36s %8.2f s   %.0f MiB; 3 s and 300 MiB is the target for the reports\n",
           "Jansson parses a million mappings", yardstick.cpu_seconds, yardstick.peak_mib);
    print_cost("their report at exit, with saving", at_exit, yardstick);
    print_cost("their report from the profile", report, yardstick);
    print_cost("their table as CSV", table, yardstick);
    printf("%-36s %8.1f MiB %6.3f x that by a million (%.1f MiB); 16 MiB is the target\n",
           "memory added by 3 million mappings", longer_mib - bare_mib,
           (longer_mib - bare_mib) / (at_exit.printed_mib - bare_mib),
           at_exit.printed_mib - bare_mib);
}

int main(int argc, char **argv)
{
    char folder[] = "/tmp/profshim-bench-XXXXXX";

    if (argc == 2 && strcmp(argv[1], YARDSTICK) == 0) {
        return json_load_file(PROFILE, 0, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    arguments = argv;
    arguments[0] = realpath("/proc/self/exe", NULL);
    require(argc == 4 && mkdtemp(folder) && chdir(folder) == 0, "three arguments, and a folder");
    measure();
    unlink(PROFILE);
    rmdir(folder);
    return EXIT_SUCCESS;
}
