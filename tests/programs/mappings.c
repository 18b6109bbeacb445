/* Maps data in many ways, and prints the entries as it sees them itself. */
#include "program.h"

#include <openacc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>

enum {
    LENGTH = 1000,
    BYTES = LENGTH * sizeof(double),
    THREADS = 4,
    TURNS = 200,
    SLOTS = 12,
};

double input[LENGTH];
double output[LENGTH];
static double slots[SLOTS][LENGTH];
static double declared[LENGTH];
#pragma acc declare create(declared)

static void print_entry(const void *host, uintptr_t device, size_t bytes)
{
    printf("host=%zu|device=%zu|bytes=%zu\n", (size_t)host, (size_t)device, bytes);
}

static void show(void *host, size_t bytes)
{
    CHECK(acc_is_present(host, bytes));
    print_entry(host, (uintptr_t)acc_deviceptr(host), bytes);
}

static NOINLINE void structured(void)
{
#pragma acc data copyin(input) copyout(output) /* @data */
    {
        show(input, BYTES);
        show(output, BYTES);
#pragma acc parallel loop copy(input, output) /* @inside */
        for (int i = 0; i < LENGTH; i++) {
            output[i] = input[i] + 1;
        }
#pragma acc update self(output [0:100])  /* @update_self */
#pragma acc update device(input [10:50]) /* @update_device */
#pragma acc enter data copyin(input)     /* @outlive */
    }
#pragma acc exit data copyout(input [0:500]) /* @last_release */
}

/* Only the kernel can tell where these are. */
static NOINLINE void temporary(void)
{
    uintptr_t seen[2];

#pragma acc parallel num_gangs(1) copy(output) copyout(seen) async(1) /* @temporary */
    {
        seen[0] = (uintptr_t)output;
        seen[1] = (uintptr_t)seen;
    }
#pragma acc wait
    print_entry(output, seen[0], BYTES);
    print_entry(seen, seen[1], sizeof seen);
}

static NOINLINE void counted(void)
{
    double *heap = calloc(1, BYTES);

    acc_copyin(heap, BYTES); /* @copyin */
    acc_copyin(heap, BYTES); /* @again */
    acc_create(heap + 1, 8);
    show(heap, BYTES);
    acc_copyout(heap, BYTES);          /* @early */
    acc_copyout_finalize(heap, BYTES); /* @finalize */
#pragma acc enter data copyin(input) if (!heap)
    free(heap);
}

static void tour(void)
{
    structured();
    temporary();
    counted();
}

static void own_memory(void)
{
    void *block = acc_malloc(BYTES);

    acc_map_data(input, block, BYTES); /* @map */
    show(input, BYTES);
    acc_memcpy_to_device(block, input, 64); /* @memcpy */
    acc_unmap_data(input);                  /* @unmap */
    acc_free(block);
}

/* The host device can map memory only to itself. */
static void own_memory_finalized(void)
{
    double *block = acc_malloc(BYTES);
    double *host = acc_get_device_type() == acc_device_host ? block : input;

    acc_map_data(host, block, BYTES); /* @own_map */
    acc_copyout_finalize(host, BYTES);
    acc_unmap_data(host); /* @own_unmap */
    acc_free(block);
}

static void declared_global(void)
{
#pragma acc update self(output) if_present /* @absent */
#pragma acc update device(declared [0:10]) /* @declared_part */
    for (int turn = 0; turn < 20; turn++) {
#pragma acc parallel loop copy(declared [0:LENGTH])
        for (int i = 0; i < LENGTH; i++) {
            declared[i] = 1;
        }
    }
#pragma acc update self(declared [0:LENGTH]) /* @declared */
}

static NOINLINE void nest(int depth)
{
#pragma acc data copy(output [depth:1]) /* @nested */
    {
        if (depth > 1) {
            nest(depth - 1);
        }
    }
}

static void nested(void)
{
    nest(40);
}

static void exit_inside(void)
{
    double local[LENGTH] = {0};

#pragma acc data copy(output) /* @outlived */
    acc_create(output, BYTES);
#pragma acc data copy(input, local)
    exit(0);
}

static void act_on(double *slot, unsigned choice)
{
    if (choice == 0) {
        acc_copyin(slot, BYTES);
    } else if (choice == 1) {
        acc_create(slot, BYTES);
#pragma acc enter data copyin(slot [1:10])
    } else if (choice == 2) {
        acc_delete_finalize(slot, BYTES);
    } else {
#pragma acc exit data copyout(slot [0:LENGTH])
    }
}

/* Prints each entry as it appears, and at last the ones that are left. */
static void shuffle(void)
{
    unsigned seed = 1;

    for (int turn = 0; turn < 10 * TURNS; turn++) {
        double *slot = slots[rand_r(&seed) % SLOTS];
        int was_present = acc_is_present(slot, BYTES);
        act_on(slot, (unsigned)rand_r(&seed) % 5);
        if (!was_present && acc_is_present(slot, BYTES)) {
            show(slot, BYTES);
        }
    }
    for (int i = 0; i < SLOTS; i++) {
        if (acc_is_present(slots[i], BYTES)) {
            fputs("left\n", stderr);
        }
    }
}

/* Two names for one array, in one directive. Each has a range of its own size. */
static NOINLINE void use_twice(double *one, double *other)
{
#pragma acc parallel num_gangs(1) copyout(one [0:LENGTH]) copyin(other [0:LENGTH])
    one[0] = other[1];
#pragma acc parallel num_gangs(1) copyin(one [0:LENGTH / 2]) copyout(other [0:LENGTH / 2])
    other[0] = one[1];
#pragma acc data copyout(one [0:LENGTH / 4]) no_create(other [0:LENGTH / 4])
    CHECK(one);
#pragma acc data no_create(one [0:LENGTH / 8]) copyout(other [0:LENGTH / 8])
    CHECK(one);
    for (int references = 1; references <= 2; references++) {
        for (int i = 0; i < references; i++) {
            acc_create(one, BYTES);
        }
#pragma acc exit data copyout(one [0:references]) delete (other [0:LENGTH])
        for (int i = 0; i < references; i++) {
            acc_create(one, BYTES);
        }
#pragma acc exit data delete (one [0:LENGTH])copyout(other [0:4 * references])
    }
}

static void aliases(void)
{
    use_twice(input, input);
}

static void *work(void *number)
{
    double *slot = slots[(intptr_t)number];

    acc_set_device_num((int)(intptr_t)number % 2, acc_device_nvidia);
    acc_copyin(input, BYTES); /* @shared */
    for (int turn = 0; turn < TURNS; turn++) {
        uintptr_t seen;
#pragma acc parallel num_gangs(1) copy(slot [0:LENGTH]) copyout(seen) present(input) /* @work */
        seen = (uintptr_t)slot;
        flockfile(stdout);
        printf("device_number=%d|", (int)(intptr_t)number % 2);
        print_entry(slot, seen, BYTES);
        funlockfile(stdout);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t workers[THREADS];

    acc_init(acc_device_nvidia);
    for (intptr_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&workers[i], NULL, work, (void *)i) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i], NULL);
    }
}

static void shut_down(void)
{
    acc_copyin(input, BYTES);
    acc_shutdown(acc_device_default); /* @shutdown */
    acc_init(acc_device_default);
    acc_create(input, BYTES); /* @after_shutdown */
    acc_shutdown(acc_get_device_type());
}

static NOINLINE void declare_pointer(const double *pointer)
{
#pragma acc declare deviceptr(pointer)
    CHECK(!pointer);
}

/* acc_init aborts if a call before it has initialised the device, which these do not. */
static void late_start(void)
{
    acc_free(acc_malloc(0));
    declare_pointer(NULL);
    acc_init(acc_device_default);
}

static void forked(void)
{
    pid_t child;

#pragma acc data copy(input) /* @parent */
    child = fork();
    if (child == 0) {
#pragma acc enter data create(output) /* @child */
        exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

static void killed(void)
{
#pragma acc data copy(input) /* @killed */
    raise(SIGKILL);
}

static void partly_present(void)
{
#pragma acc enter data copyin(input [0:100]) /* @older */
#pragma acc parallel loop copy(input)        /* @partly */
    for (int i = 0; i < LENGTH; i++) {
        input[i] = i;
    }
#pragma acc exit data delete (input [0:100])
}

static NOINLINE void leave_on_stack(int is_mended)
{
    double scratch[LENGTH] = {0};

#pragma acc enter data copyin(scratch) /* @stack */
#pragma acc exit data delete (scratch) if (is_mended)
    CHECK(scratch[is_mended] == 0);
}

static NOINLINE void commit_faults(int is_mended)
{
    const char *wanted = getenv("TURNS");
    long turns = wanted ? strtol(wanted, NULL, 10) : 20;
    double sum = 0;

    leave_on_stack(is_mended);
#pragma acc enter data create(output) /* @left */
#pragma acc data copy(input) if (is_mended)
    for (int turn = 0; turn < turns; turn++) {
#pragma acc parallel loop copy(input) reduction(+ : sum) /* @loop */
        for (int i = 0; i < 4; i++) {
            sum += input[i]++;
        }
    }
#pragma acc exit data delete (output) if (is_mended)
}

static void faulty(void)
{
    commit_faults(0);
}

static void mended(void)
{
    commit_faults(1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"tour", tour},
        {"own-memory", own_memory},
        {"own-memory-finalized", own_memory_finalized},
        {"declared", declared_global},
        {"exit-inside", exit_inside},
        {"nested", nested},
        {"shuffle", shuffle},
        {"aliases", aliases},
        {"threads", threads},
        {"shut-down", shut_down},
        {"late-start", late_start},
        {"partly-present", partly_present},
        {"forked", forked},
        {"killed", killed},
        {"faulty", faulty},
        {"mended", mended},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
