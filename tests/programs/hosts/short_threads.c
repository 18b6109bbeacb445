/* Makes many short threads, and says whether the process grew once it had warmed up. */
#include "../program.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>

enum {
    AT_ONCE = 4,
    FILLING_REGIONS = 80000,
    HARMLESS_GROWTH_MIB = 16,
};

static pthread_key_t key;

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

static void *live_briefly(void *late_value)
{
    empty_region("brief");
    pthread_setspecific(key, late_value);
    return NULL;
}

static void run_threads(long count, void *late_value)
{
    pthread_attr_t attributes;
    pthread_t threads[AT_ONCE];

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    for (long made = 0; made < count; made += AT_ONCE) {
        for (int i = 0; i < AT_ONCE; i++) {
            CHECK(pthread_create(&threads[i], &attributes, live_briefly, late_value) == 0);
        }
        for (int i = 0; i < AT_ONCE; i++) {
            pthread_join(threads[i], NULL);
        }
    }
}

static void tell_growth(long count, void *late_value)
{
    run_threads(count / 10, late_value);
    long mib = mapped_mib();
    int descriptors = descriptor_count();
    run_threads(count - count / 10, late_value);
    printf("memory is bounded: %d\n", mapped_mib() - mib < HARMLESS_GROWTH_MIB);
    printf("descriptors are bounded: %d\n", descriptor_count() - descriptors < count / 10);
}

static void many(void)
{
    tell_growth(10000, NULL);
}

static void late(void)
{
    tell_growth(1000, &key);
}

static void late_main(void)
{
    live_briefly(&key);
    pthread_exit(NULL);
}

static void *make_calls(void *unused)
{
    long mib = mapped_mib();

    for (int call = 0; call < 1000; call++) {
        empty_region("brief");
    }
    printf("memory is bounded: %d\n", mapped_mib() - mib < HARMLESS_GROWTH_MIB);
    return unused;
}

/* Regions with ever new names, inside each other, leave the recording no room for a thread. */
static void after_filling(void)
{
    pthread_t thread;
    char name[16];

    for (int number = 0; number < FILLING_REGIONS; number++) {
        snprintf(name, sizeof name, "%d", number / 1000);
        profshim_begin(name);
        snprintf(name, sizeof name, "%d", number % 1000);
        empty_region(name);
        profshim_end();
    }
    CHECK(pthread_create(&thread, NULL, make_calls, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"many", many},
        {"late", late},
        {"late-main", late_main},
        {"after-filling", after_filling},
        {0},
    };

    CHECK(pthread_key_create(&key, end_late) == 0);
    return run_scenario(scenarios, argc, argv);
}
