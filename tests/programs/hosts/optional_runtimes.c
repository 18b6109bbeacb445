/* Looks for runtimes that it was not linked with, and for errors that it did not cause. */
#include "../program.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

extern int cudaMalloc(void **, size_t) __attribute__((weak));
extern int cuLaunchKernel(void) __attribute__((weak));
extern void acc_init(int) __attribute__((weak));

static char **operands;

static void show_what_is_found(const char *when)
{
    static const char *const names[] = {
        "cudaMalloc", "__cudaLaunchKernel",   "cuMemAlloc_v2",         "cuptiSubscribe",
        "acc_init",   "GOACC_parallel_keyed", "GOMP_PLUGIN_acc_thread"};

    printf("%s:", when);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (dlsym(RTLD_DEFAULT, names[i])) {
            printf(" %s", names[i]);
        }
    }
    printf("\n");
}

static void look(void)
{
    printf("weak: %d\n", cudaMalloc || cuLaunchKernel || acc_init);
    show_what_is_found("at first");
    CHECK(dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL));
    show_what_is_found("private");
    CHECK(dlopen("libgomp.so.1", RTLD_NOW | RTLD_GLOBAL));
    show_what_is_found("shared");
}

/* The operands are the plugin, dlopen's flags and the number of times. */
static void load(void)
{
    for (long turn = strtol(operands[2], NULL, 0); turn > 0; turn--) {
        void *plugin = dlopen(operands[0], (int)strtol(operands[1], NULL, 0));
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "plugin_main"))();
        dlclose(plugin);
    }
}

static void accumulate(void)
{
    double (*start)(double) = (double (*)(double))dlsym(dlopen(operands[0], RTLD_NOW), "acc_init");

    printf("%g\n", start(1.25));
}

/* The program's error must outlast its first call of a runtime, and so must the text itself. */
static void keep_error(void)
{
    void *runtime = dlopen(operands[0], RTLD_NOW);
    int (*function)(void *) = (int (*)(void *))dlsym(runtime, operands[1]);

    CHECK(function && !dlopen("libmissing.so", RTLD_NOW));
    function(NULL);
    const char *error = dlerror();
    function(NULL);
    printf("%s\n", error ? error : "no error");
    printf("then none: %d\n", dlerror() == NULL);
}

static void first_error(void)
{
    const char *error = dlerror();

    printf("%s\n", error ? error : "no error");
}

static void *outlive_main(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    return NULL;
}

/* LeakSanitizer then no longer finds what the first thread's variables held. */
static void end_first_thread(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, outlive_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}

static void set_defaults(void)
{
    for (char **name = operands; *name; name++) {
        CHECK(setenv(*name, "first", 0) == 0 && setenv(*name, "second", 0) == 0);
        printf("%s\n", getenv(*name));
    }
    CHECK(setenv("", "", 0) == -1 && errno == EINVAL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"look", look},
        {"load", load},
        {"accumulate", accumulate},
        {"keep-error", keep_error},
        {"first-error", first_error},
        {"end-first-thread", end_first_thread},
        {"set-defaults", set_defaults},
        {0},
    };

    operands = argv + 2;
    CHECK(argc > 1);
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (strcmp(scenario->name, argv[1]) == 0) {
            scenario->run();
            return 0;
        }
    }
    return 1;
}
