/* Times `profshim import` of generated Cray logs, saving included, against awk on the same file. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_BYTES = 500 * 1000 * 1000,
    ITEMS = 3,
    ITEM_BYTES = 8192,
    SITES = 200,
    REPEATS = 7,
    /* What the tool may take with next to no mappings kept. */
    MAX_BASE_MIB = 16,
};

struct shape {
    const char *name;
    int level;
    bool is_stamped;
    /* With more than one, they are labelled and interleaved. */
    int ranks;
};

struct log {
    struct shape shape;
    FILE *stream;
    long bytes;
    long ns;
};

struct cost {
    double seconds;
    double mib;
};

__attribute__((format(printf, 2, 3))) static void say(struct log *log, const char *format, ...)
{
    char message[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (int rank = 0; rank < log->shape.ranks; rank++) {
        log->ns += 1237;
        if (log->shape.is_stamped) {
            log->bytes += fprintf(log->stream, "%ld.%09ld ", 1700000 + log->ns / 1000000000,
                                  log->ns % 1000000000);
        }
        if (log->shape.ranks > 1) {
            log->bytes += fprintf(log->stream, "%d: ", rank);
        }
        log->bytes += fprintf(log->stream, "ACC: %s\n", message);
    }
}

static void say_steps(struct log *log, int item, int site, bool enters)
{
    long host = 0x2a00000L + (long)(site * ITEMS + item) * ITEM_BYTES;
    long device = 0x14d200000000L + (long)item * ITEM_BYTES;

    say(log, "  Trans %d", item + 1);
    say(log, "      Simple transfer of 'field_%d(:,:)' (%d bytes)", site + item, ITEM_BYTES);
    say(log, "           host ptr %lx", host);
    say(log, "           acc  ptr 0");
    if (enters) {
        say(log, "           flags: ALLOCATE COPY_HOST_TO_ACC ACQ_PRESENT REG_PRESENT");
        say(log, "           memory not found in present table");
        say(log, "           allocate (%d bytes)", ITEM_BYTES);
        say(log, "             get new reusable memory, added entry");
        say(log, "           new allocated ptr (%lx)", device);
        say(log, "           add to present table index %d: host %lx to %lx, acc %lx", item, host,
            host + ITEM_BYTES, device);
        say(log, "           copy host to acc (%lx to %lx)", host, device);
        say(log, "               internal copy host to acc (host %lx to acc %lx) size = %d", host,
            device, ITEM_BYTES);
    } else {
        say(log, "           flags: FREE REL_PRESENT REG_PRESENT INIT_ACC_PTR");
        say(log, "           host region %lx to %lx found in present table index %d (ref count 1)",
            host, host + ITEM_BYTES, item);
        say(log, "           last release acc %lx from present table index %d (ref_count 1)",
            device, item);
        say(log, "           last release of conditional present (acc %lx, base %lx)", device,
            device);
        say(log, "           remove acc %lx from present table index %d", device, item);
    }
    say(log, "           new acc ptr %lx", enters ? device : 0);
    say(log, "%s", "");
}

static void say_transfer(struct log *log, int site, bool enters)
{
    say(log, "Start transfer %d items from solver.f90:%d", ITEMS, 10 * site + (enters ? 1 : 9));
    for (int item = 0; item < ITEMS; item++) {
        if (log->shape.level == 3) {
            say_steps(log, item, site, enters);
        } else {
            say(log, "      %s 'field_%d(:,:)' (%d bytes)",
                enters ? "allocate, copy to acc" : "free", site + item, ITEM_BYTES);
        }
    }
    say(log, "End transfer (to acc %d bytes, to host 0 bytes)", enters ? ITEMS * ITEM_BYTES : 0);
}

static bool generate(const char *path, struct shape shape)
{
    struct log log = {.shape = shape, .stream = fopen(path, "we")};

    for (int site = 0; log.stream && log.bytes < LOG_BYTES; site = (site + 1) % SITES) {
        say_transfer(&log, site, true);
        say(&log, "%s kernel step_$ck_L%d_1 async(auto) from solver.f90:%d",
            shape.level == 3 ? "Start" : "Execute", 10 * site + 1, 10 * site + 1);
        say_transfer(&log, site, false);
    }
    return log.stream && fclose(log.stream) == 0;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* In CPU time, the kernel's included, which other work on the machine disturbs least. */
static struct cost run(char *const *command)
{
    struct rusage usage;
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        execvp(command[0], command);
        _exit(EXIT_FAILURE);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "%s failed\n", command[0]);
        exit(EXIT_FAILURE);
    }
    return (struct cost){seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                         (double)usage.ru_maxrss / 1024};
}

static struct cost least(struct cost one, struct cost other)
{
    return one.seconds < other.seconds ? one : other;
}

static void measure(const char *name, char *tool, char *log, char *profile)
{
    char *awk[] = {"awk", "{n += NF}", log, NULL};
    char *import[] = {tool, "import", log, "-o", profile, NULL};
    char *capped[] = {tool, "import", "--max-mappings", "1000", log, "-o", profile, NULL};
    struct cost theirs = run(awk);

    unlink(profile);
    struct cost ours = run(import);
    for (int i = 1; i < REPEATS; i++) {
        theirs = least(theirs, run(awk));
        unlink(profile);
        ours = least(ours, run(import));
    }
    unlink(profile);
    double base_mib = run(capped).mib;
    bool is_good = ours.seconds <= theirs.seconds && base_mib <= MAX_BASE_MIB;
    printf("%-30s %6.2f s %6.2f s %6.2f %6.0f MiB %12.0f MiB%s\n", name, ours.seconds,
           theirs.seconds, ours.seconds / theirs.seconds, ours.mib, base_mib,
           is_good ? "" : "  over the limit");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {
        {"level 3, stamped, 4 ranks", 3, true, 4},
        {"level 3, plain", 3, false, 1},
        {"level 2, plain", 2, false, 1},
    };

    if (argc != 4) {
        fputs("Usage: cray_import TOOL LOG PROFILE\n", stderr);
        return EXIT_FAILURE;
    }
    printf("%-30s %8s %8s %6s %10s %16s\n", "500 MB Cray log", "import", "awk", "ratio", "memory",
           "with 1,000 kept");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (!generate(argv[2], shapes[i])) {
            perror(argv[2]);
            return EXIT_FAILURE;
        }
        measure(shapes[i].name, argv[1], argv[2], argv[3]);
    }
    unlink(argv[2]);
    unlink(argv[3]);
    return EXIT_SUCCESS;
}
