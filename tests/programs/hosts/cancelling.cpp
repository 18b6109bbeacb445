/* A plugin that throws, and cancels its threads. SCENARIO says which. */
#include "../program.h"

#include <atomic>
#include <pthread.h>
#include <stdexcept>

namespace
{

const int THROWS = 2000;
const int THREADS = 150;

std::atomic<int> destroyed;
std::atomic<int> turns;

struct region {
    explicit region(const char *name)
    {
        profshim_begin(name);
    }
    ~region()
    {
        profshim_end();
        destroyed++;
    }
};

int compare_and_throw(const void *, const void *)
{
    region comparing("comparing");
    throw std::runtime_error("cannot compare");
}

NOINLINE void throw_through_libc()
{
    int caught = 0;

    for (int turn = 0; turn < THROWS; turn++) {
        int numbers[] = {2, 1};
        try {
            qsort(numbers, 2, sizeof *numbers, compare_and_throw);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    printf("caught %d\n", caught);
}

/* The request is pending through all the profiler's first steps, which must not act on it. */
void *cancel_self(void *)
{
    pthread_cancel(pthread_self());
    region waiting("waiting");
    empty_region("pending");
    BURN(1)
    turns++;
    sleep(100);
    return nullptr;
}

/* New names keep it on the profiler's slow paths, whose tables grow. */
void *spin_in_regions(void *)
{
    static std::atomic<unsigned> serial;
    char name[] = "....";

    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr); /* NOLINT(cert-pos47-c) */
    for (;; turns++) {
        unsigned number = serial++;
        for (int i = 0; i < 3; i++, number /= 16) {
            name[i] = static_cast<char>('a' + number % 16);
        }
        profshim_begin(name);
        void *volatile memory = nullptr;
        free(memory);
        profshim_end();
    }
}

void *come_after(void *)
{
    region after("after");
    return nullptr;
}

void *run_thread(void *(*routine)(void *), bool cancel)
{
    pthread_t thread;
    void *result = nullptr;
    int before = turns;

    CHECK(pthread_create(&thread, nullptr, routine, nullptr) == 0);
    while (cancel && turns == before) {
        usleep(20);
    }
    CHECK(!cancel || pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

} // namespace

extern "C" void plugin_main()
{
    const char *scenario = getenv("SCENARIO");

    CHECK(scenario);
    bool is_asynchronous = strcmp(scenario, "asynchronous") == 0;
    if (strcmp(scenario, "exceptions") == 0) {
        throw_through_libc();
    } else {
        for (int i = 0; i < THREADS; i++) {
            CHECK(run_thread(is_asynchronous ? spin_in_regions : cancel_self, is_asynchronous) ==
                  PTHREAD_CANCELED);
            run_thread(come_after, false);
        }
        CHECK(is_asynchronous || turns == THREADS);
    }
    printf("destroyed %d\n", destroyed.load());
}
