/*
 * What the library adds to a kernel launch on the stand-in, beyond a CUPTI client that takes the
 * callbacks and records and throws them away. Usage: launch LIBRARY CLIENT PROGRAM...
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 11,
    TARGET_NS = 300,
};

/* CPU time for each launch. The process's includes the threads that read the records. */
struct cost {
    double process_ns;
    double thread_ns;
};

static struct cost run(const char *program, const char *variable, const char *library)
{
    char line[128] = "";
    int ends[2];
    int status = -1;
    pid_t child = pipe(ends) == 0 ? fork() : -1;

    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        setenv(variable, library, 1);
        execl(program, program, NULL);
        _exit(EXIT_FAILURE);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
        fprintf(stderr, "cannot run %s with %s\n", program, library);
        exit(EXIT_FAILURE);
    }
    close(ends[1]);
    char *rest = read(ends[0], line, sizeof line - 1) > 0 ? line : "";
    close(ends[0]);
    double process_ns = strtod(rest, &rest);
    return (struct cost){process_ns, strtod(rest, NULL)};
}

static int compare_reals(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;

    return (difference > 0) - (difference < 0);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare_reals);
    return values[ROUNDS / 2];
}

/* The two take turns, so that a change in the machine's speed hits both. */
static void compare(const char *program, const char *library, const char *client)
{
    double floors[ROUNDS];
    double added[ROUNDS];
    double added_to_thread[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        struct cost least = run(program, "CUDA_INJECTION64_PATH", client);
        struct cost ours = run(program, "LD_PRELOAD", library);
        floors[round] = least.process_ns;
        added[round] = ours.process_ns - least.process_ns;
        added_to_thread[round] = ours.thread_ns - least.thread_ns;
    }
    printf("A launch on the stand-in, %s: %.0f ns more than a bare CUPTI client's %.0f ns "
           "(%.0f ns in the launching thread); target %d\n",
           basename(program), median(added), median(floors), median(added_to_thread), TARGET_NS);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: launch LIBRARY CLIENT PROGRAM...\n");
        return EXIT_FAILURE;
    }
    for (int i = 3; i < argc; i++) {
        compare(argv[i], argv[1], argv[2]);
    }
    return 0;
}
