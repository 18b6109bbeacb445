/* Closes, reuses and lists descriptors, and prints what became of its own files. */
#include "../program.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    FIRST = 3,
    /* Past all of the library's. */
    END = 1200,
    FILE_BYTES = 65536,
    /* Enough to make the recording and the trace grow. */
    NAMES = 300,
    CALLS = 3000,
};

static const char *way;
static pthread_barrier_t barrier;

static NOINLINE void work(const char *region)
{
    for (int turn = 0; turn < CALLS; turn++) {
        char name[32];
        snprintf(name, sizeof name, "%s %d", region, turn % NAMES);
        empty_region(name);
        empty_region(region);
    }
    BURN(20)
}

static void close_listed(void)
{
    DIR *listing = opendir("/proc/self/fd");

    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= FIRST && descriptor != dirfd(listing)) {
            close(descriptor);
        }
    }
    closedir(listing);
}

static void close_all(void)
{
    if (strcmp(way, "closefrom") == 0) {
        closefrom(FIRST);
    } else if (strcmp(way, "close_range") == 0) {
        CHECK(close_range(FIRST, ~0U, 0) == 0);
    } else if (strcmp(way, "listed") == 0) {
        close_listed();
    }
    for (int descriptor = FIRST; descriptor < END; descriptor++) {
        if (strcmp(way, "loop") == 0) {
            close(descriptor);
        } else if (strncmp(way, "raw", 3) == 0) {
            syscall(SYS_close, descriptor);
        }
    }
}

static void fill_numbers(void)
{
    int file = open("own", O_RDWR | O_CREAT | O_TRUNC, 0600);

    CHECK(file == FIRST && ftruncate(file, FILE_BYTES) == 0);
    for (int descriptor = FIRST + 1; descriptor < END; descriptor++) {
        if (strcmp(way, "raw-dup") == 0) {
            /* The library may hold the lowest number for a moment, which is then skipped. */
            while (fcntl(descriptor, F_GETFD) < 0) {
                CHECK(fcntl(file, F_DUPFD, descriptor) >= 0);
            }
        } else {
            CHECK(dup2(file, descriptor) == descriptor);
        }
    }
}

static void describe_numbers(const char *who)
{
    struct stat own;
    struct stat found;
    int intact = 0;

    CHECK(stat("own", &own) == 0);
    for (int descriptor = FIRST; descriptor < END; descriptor++) {
        intact += fstat(descriptor, &found) == 0 && found.st_ino == own.st_ino &&
                  fcntl(descriptor, F_GETFD) == 0;
    }
    printf("%s: %d intact, position %ld, size %ld\n", who, intact, (long)lseek(FIRST, 0, SEEK_CUR),
           (long)own.st_size);
    fflush(stdout);
}

static void *sleep_through_it(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    empty_region("thread");
    return unused;
}

static void reuse(void)
{
    pthread_t thread;

    work("before");
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(pthread_create(&thread, NULL, sleep_through_it, NULL) == 0);
    pthread_barrier_wait(&barrier);
    close_all();
    fill_numbers();
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    work("after");
    if (fork() == 0) {
        describe_numbers("child");
        _exit(0);
    }
    wait(NULL);
    describe_numbers("parent");
}

static void only_close(void)
{
    work("before");
    close_all();
    touch_pages("pages", 400);
    work("after");
    printf("next descriptor %d\n", open("/dev/null", O_RDONLY));
}

static void reuse_in_vfork(void)
{
    work("before");
    /* NOLINTBEGIN(clang-analyzer-*): programs do call these after vfork. */
    if (vfork() == 0) {
        for (int descriptor = STDERR_FILENO; descriptor < END; descriptor++) {
            dup2(STDIN_FILENO, descriptor);
        }
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*) */
    wait(NULL);
    touch_pages("pages", 400);
    work("after");
}

static void exhaust(void)
{
    int last = -1;
    int count = 0;

    work("before");
    for (int opened; (opened = open("/dev/null", O_RDONLY)) >= 0; count++) {
        last = opened;
    }
    work("after");
    printf("%d opened, the last is %d\n", count, last);
}

static void list_after_exec(void)
{
    work("before");
    work("after");
    unsetenv("LD_PRELOAD");
    execlp("ls", "ls", "/proc/self/fd", NULL);
}

static void move_away(void)
{
    CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    work("before");
    work("after");
}

/* Says that it is ready by closing its output, and waits for the answer. */
static void detach_output(void)
{
    int log = open("log", O_WRONLY | O_CREAT, 0600);

    work("before");
    puts("ready");
    fflush(stdout);
    CHECK(dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0);
    for (int turn = 0; turn < 2000 && access("answer", F_OK) != 0; turn++) {
        usleep(10 * 1000);
    }
    work("after");
    fprintf(stderr, "answered %d\n", access("answer", F_OK) == 0);
}

/* Started without the standard three, it gives their numbers to files. */
static void take_standard_numbers(void)
{
    work("before");
    for (int turn = 0; turn < 3; turn++) {
        int file = open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);
        dprintf(file, "descriptor %d\n", file);
    }
    work("after");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"reuse", reuse},
        {"close", only_close},
        {"vfork", reuse_in_vfork},
        {"exhaust", exhaust},
        {"exec", list_after_exec},
        {"chdir", move_away},
        {"detach", detach_output},
        {"standard", take_standard_numbers},
        {0},
    };

    way = argv[argc - 1];
    return run_scenario(scenarios, argc, argv);
}
