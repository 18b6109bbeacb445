/* Does ordinary work under limits that others, or its own scenarios, set. */
#include "../program.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

enum {
    NOBODY = 65534,
    /* Enough to make the recording and the trace grow. */
    NAMES = 800,
    CALLS = 2000,
};

static NOINLINE void work(void)
{
    for (int turn = 0; turn < CALLS; turn++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", turn % NAMES);
        empty_region(name);
        empty_region("work");
    }
    BURN(30)
    int file = open("result", O_WRONLY | O_CREAT, 0644);
    printf("wrote %d\n", (int)write(file, "result\n", 7));
}

static void *only_work(void *unused)
{
    work();
    return unused;
}

static void work_in_thread(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, only_work, NULL) == 0);
    pthread_join(thread, NULL);
}

static void give_up_root(void)
{
    if (getuid() == 0) {
        CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    }
    work();
}

static void forbid_files(void)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, 1024}) == 0);
    work();
}

static void use_up_address_space(void)
{
    empty_region("first");
    puts("using it up");
    for (size_t bytes = 1 << 30; bytes >= PAGE_BYTES; bytes /= 2) {
        while (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        }
    }
    work();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"work", work},
        {"thread", work_in_thread},
        {"setuid", give_up_root},
        {"file-size", forbid_files},
        {"address-space", use_up_address_space},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
