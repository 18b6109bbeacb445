/*
 * What it costs to charge a unified-memory record, among few live allocations and among many.
 * Each case runs in a child of its own, and its best of several rounds is shown.
 */
#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/runtimes/cuda/cupti/device_times.h"
#include "preload/runtimes/cuda/cupti/gpu_work.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/state/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 7,
    BATCHES = 200,
    /* One buffer of records, which all fall in one kernel. */
    BATCH_RECORDS = 10000,
    SITES = 32,
    PAGE_BYTES = 4096,
    SIZE_CLASSES = 10,
    STEP_NS = 100,
};

struct result {
    double ns;
    /* After the first round and after the last. */
    long early_kib;
    long late_kib;
};

struct place {
    uint64_t address;
    uint64_t pages;
};

static uint64_t gpu_ns = 1;

static uint64_t read_gpu_clock(void)
{
    return gpu_ns;
}

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static long peak_kib(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* From 4 KiB to 2 MiB, side by side. */
static void allocate(struct place *places, size_t count)
{
    uint64_t address = 1ULL << 40;

    for (size_t i = 0; i < count; i++) {
        places[i] = (struct place){address, 1ULL << i % SIZE_CLASSES};
        allocations_add(&(struct new_allocation){
            .call = 8 * (record_ref)(1 + i % SITES),
            .kind = MEMORY_MANAGED,
            .address = address,
            .bytes = places[i].pages * PAGE_BYTES,
        });
        address += places[i].pages * PAGE_BYTES;
    }
}

/* Records hit allocations at random, which is the worst for the caches. */
static double charge_batch(const struct place *places, size_t count, unsigned *seed)
{
    static struct paging_event events[BATCH_RECORDS];
    struct gpu_event kernel = {.kind = GPU_KERNEL, .name = "kernel", .start_ns = gpu_ns};

    for (size_t i = 0; i < BATCH_RECORDS; i++, gpu_ns += STEP_NS) {
        struct place place = places[(size_t)rand_r(seed) % count];
        events[i] = (struct paging_event){
            .counter = PAGING_H2D,
            .cause = CAUSE_FAULT,
            .address = place.address + (uint64_t)rand_r(seed) % place.pages * PAGE_BYTES,
            .value = PAGE_BYTES,
            .start_ns = gpu_ns,
            .end_ns = gpu_ns + 1,
        };
    }
    kernel.end_ns = gpu_ns;

    double start = cpu_ns();
    gpu_work_add(&kernel, 1);
    for (size_t i = 0; i < BATCH_RECORDS; i++) {
        paging_add(&events[i]);
    }
    paging_settle();
    device_times_settle();
    return cpu_ns() - start;
}

static void measure(size_t count, struct result *result)
{
    struct place *places = calloc(count, sizeof *places);
    unsigned seed = 1;

    if (!places || !recording_start()) {
        exit(EXIT_FAILURE);
    }
    paging_start(read_gpu_clock);
    allocate(places, count);
    for (int round = 0; round < ROUNDS; round++) {
        double ns = 0;
        for (int batch = 0; batch < BATCHES; batch++) {
            ns += charge_batch(places, count, &seed) / BATCHES / BATCH_RECORDS;
        }
        result->ns = round == 0 || ns < result->ns ? ns : result->ns;
        result->early_kib = round == 0 ? peak_kib() : result->early_kib;
    }
    result->late_kib = peak_kib();
    free(places);
}

int main(void)
{
    static const size_t counts[] = {100, 100000};
    struct result *results =
        mmap(NULL, 2 * sizeof *results, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = 0;

    for (size_t i = 0; i < 2 && results != MAP_FAILED && status == 0; i++) {
        if (fork() == 0) {
            measure(counts[i], &results[i]);
            _exit(EXIT_SUCCESS);
        }
        wait(&status);
    }
    if (results == MAP_FAILED || status != 0) {
        return EXIT_FAILURE;
    }
    printf("%-36s %8.1f ns  %6.3f x among 100 (%.1f ns); at most 4 is the target\n",
           "paging record, 100,000 allocations", results[1].ns, results[1].ns / results[0].ns,
           results[0].ns);
    printf("%-36s %8.1f MiB %6.3f x after %d million (%.1f MiB)\n",
           "its memory after 14 million records", (double)results[1].late_kib / 1024,
           (double)results[1].late_kib / (double)results[1].early_kib,
           BATCHES * BATCH_RECORDS / 1000000, (double)results[1].early_kib / 1024);
    return EXIT_SUCCESS;
}
