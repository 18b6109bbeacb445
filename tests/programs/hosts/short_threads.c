/* Makes many short threads, and says whether the process grew once it had warmed up. */
#include "../program.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>

enum {
    AT_ONCE = 4,
    HARMLESS_GROWTH_MIB = 16,
};

static pthread_key_t key;

static long mapped_mib(void)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);

    CHECK(read(file, pages, sizeof pages - 1) > 0);
    close(file);
    return strtol(pages, NULL, 10) * PAGE_BYTES >> 20;
}

static int descriptor_count(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    CHECK(folder);
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

/* Like an allocator's, it asks to be called again until libc gives up. */
static void end_late(void *value)
{
    empty_region("late");
    pthread_setspecific(key, value);
}

static void *live_briefly(void *late)
{
    empty_region("brief");
    pthread_setspecific(key, late);
    return NULL;
}

static void run_threads(long count, void *late)
{
    pthread_attr_t attributes;
    pthread_t threads[AT_ONCE];

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    for (long made = 0; made < count; made += AT_ONCE) {
        for (int i = 0; i < AT_ONCE; i++) {
            CHECK(pthread_create(&threads[i], &attributes, live_briefly, late) == 0);
        }
        for (int i = 0; i < AT_ONCE; i++) {
            pthread_join(threads[i], NULL);
        }
    }
}

/* The arguments are the number of threads and, for destructors that make regions, any word. */
int main(int argc, char **argv)
{
    CHECK(argc > 1 && pthread_key_create(&key, end_late) == 0);
    long count = strtol(argv[1], NULL, 10);

    run_threads(count / 10, argv[2]);
    long mib = mapped_mib();
    int descriptors = descriptor_count();
    run_threads(count - count / 10, argv[2]);
    printf("memory is bounded: %d\n", mapped_mib() - mib < HARMLESS_GROWTH_MIB);
    printf("descriptors are bounded: %d\n", descriptor_count() - descriptors < count / 10);
    return 0;
}
