/* Many threads at once, while others are in regions, and then many one after another. */
#include "program.h"

#include <pthread.h>
#include <sys/wait.h>

enum {
    /* PAPI's table of event sets has to grow twice for them. */
    AT_ONCE = 200,
    IN_TURN = 1000,
    FORKS = 20,
    SMALL_STACK_BYTES = 16 << 10,
};

static pthread_barrier_t all_there;

static void *touch_and_wait(void *barrier)
{
    touch_pages("in a thread", 5);
    if (barrier) {
        pthread_barrier_wait(barrier);
    }
    return NULL;
}

static void at_once(void)
{
    pthread_t threads[AT_ONCE];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK_BYTES);
    pthread_barrier_init(&all_there, NULL, AT_ONCE);
    for (int i = 0; i < AT_ONCE; i++) {
        CHECK(pthread_create(&threads[i], &small, touch_and_wait, &all_there) == 0);
    }
    for (int i = 0; i < AT_ONCE; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void *make_threads(void *unused)
{
    for (int i = 0; i < IN_TURN; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, touch_and_wait, NULL) == 0);
        pthread_join(thread, NULL);
    }
    return unused;
}

/* Each fork may come while another thread is setting its counters up. */
static void in_turn_with_forks(void)
{
    pthread_t maker;

    CHECK(pthread_create(&maker, NULL, make_threads, NULL) == 0);
    for (int i = 0; i < FORKS; i++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            touch_pages("in a child", 7);
            _exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    pthread_join(maker, NULL);
}

static long resident_bytes(void)
{
    char pages[64] = "";
    int file = open("/proc/self/statm", O_RDONLY);

    CHECK(read(file, pages, sizeof pages - 1) > 0);
    close(file);
    return strtol(strchr(pages, ' '), NULL, 10) * PAGE_BYTES;
}

/* Prints what a thread leaves behind, once threads have begun to share their records. */
static void growth(void)
{
    make_threads(NULL);
    make_threads(NULL);
    long before = resident_bytes();
    make_threads(NULL);
    printf("%ld\n", (resident_bytes() - before) / IN_TURN);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"at-once", at_once}, {"in-turn-with-forks", in_turn_with_forks}, {"growth", growth}, {0}};

    return run_scenario(scenarios, argc, argv);
}
