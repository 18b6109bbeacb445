/* Each clause of `declare`, on globals and in functions. */
#include "program.h"

#include <dlfcn.h>
#include <openacc.h>

enum {
    LENGTH = 1000,
    BYTES = LENGTH * sizeof(double),
    TURNS = 12,
};

double created[LENGTH];
static double copied[LENGTH] = {1};
static double resident[LENGTH];
static double linked[LENGTH];
static double plain[LENGTH];
#pragma acc declare create(created) copyin(copied) device_resident(resident) link(linked)

static NOINLINE void fill(double *array)
{
#pragma acc parallel loop copy(array [0:LENGTH]) /* @fill */
    for (int i = 0; i < LENGTH; i++) {
        array[i] = i;
    }
}

static void globals(void)
{
    static double inner[LENGTH];
#pragma acc declare create(inner)

    for (int turn = 0; turn < TURNS; turn++) {
        fill(created);
        fill(copied);
        fill(resident);
        fill(inner);
    }
#pragma acc enter data copyin(created [10:20])
    acc_copyout_finalize(created, BYTES);
    acc_copyin(copied, BYTES);
#pragma acc update self(resident [0:10]) if_present /* @update */
    fill(plain);
}

static void relied_on(void)
{
#pragma acc update device(created [0:10])
    fill(created);
    fill(plain);
}

static void after_shutdown(void)
{
    fill(created);
    acc_shutdown(acc_device_default);
    acc_init(acc_device_default);
    fill(created);
    fill(plain);
}

/* This same file, built as a library. */
static void in_library(void)
{
    fill(plain);
    void *library = dlopen(getenv("DECLARED_LIBRARY"), RTLD_NOW);
    CHECK(library && dlsym(library, "created") != created);
    fill(dlsym(library, "created"));
}

static void link_clause(void)
{
    for (int turn = 0; turn < 2; turn++) {
#pragma acc data copy(linked) /* @link */
        {
            fill(linked);
#pragma acc update self(linked [0:10])
        }
    }
    fill(linked);
#pragma acc data copyin(linked [100:200]) /* @part */
    {
#pragma acc update device(linked [100:10])
    }
}

static NOINLINE double with_locals(void)
{
    double in[LENGTH] = {1};
    double out[LENGTH];
    double both[LENGTH] = {2};
    double scratch[LENGTH];
#pragma acc declare copyin(in) copyout(out) copy(both) create(scratch)

#pragma acc parallel loop
    for (int i = 0; i < LENGTH; i++) {
        scratch[i] = in[i];
        out[i] = both[i] += scratch[i];
    }
    return in[0];
}

static void locals(void)
{
    CHECK(with_locals() == 1);
    CHECK(with_locals() == 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"globals", globals},
        {"relied-on", relied_on},
        {"after-shutdown", after_shutdown},
        {"library", in_library},
        {"link", link_clause},
        {"locals", locals},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
