/* Loads and unloads the libraries that are named after the scenario. */
#include "../program.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>

enum {
    STORM_THREADS = 4,
    STORM_TURNS = 250,
    BYSTANDER_CALLS = 20000,
    MANY_PLACES = 1100,
    FORKS = 200,
    ATTEMPTS = 50,
};

static char **paths;
static void *runtime;

static void *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    CHECK(library);
    return library;
}

static NOINLINE void work_in(void *library, long milliseconds)
{
    void (*plugin_work)(long) = (void (*)(long))dlsym(library, "plugin_work");

    CHECK(plugin_work);
    plugin_work(milliseconds);
    fflush(stdout);
}

static uintptr_t address_of(void *library)
{
    struct link_map *map = NULL;

    CHECK(dlinfo(library, RTLD_DI_LINKMAP, &map) == 0);
    return map->l_addr;
}

static void *load_in_turns(void *first)
{
    for (uintptr_t turn = 0; turn < STORM_TURNS; turn++) {
        void *library = load(paths[((uintptr_t)first + turn) % 2]);
        work_in(library, turn % 25 == 0);
        CHECK(dlclose(library) == 0);
    }
    return NULL;
}

static void *stand_by(void *unused)
{
    for (int call = 0; call < BYSTANDER_CALLS; call++) {
        empty_region("bystander");
    }
    return unused;
}

static void in_a_thread(void *(*routine)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void storm(void)
{
    pthread_t threads[STORM_THREADS];

    for (uintptr_t i = 0; i < STORM_THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, load_in_turns, (void *)i) == 0);
    }
    in_a_thread(stand_by);
    for (int i = 0; i < STORM_THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    puts("calm");
}

/* Each is nearly always at the other's address; the profiler maps memory too. */
static void take_turns(int (*unload)(void *))
{
    uintptr_t previous = 0;
    int reuses = 0;

    for (int turn = 0; turn < 20; turn++) {
        void *library = load(paths[turn % 2]);
        reuses += address_of(library) == previous;
        previous = address_of(library);
        work_in(library, 15);
        unload(library);
    }
    printf("addresses were reused: %d\n", reuses >= 10);
}

static void same_address(void)
{
    take_turns(dlclose);
}

/* As a library does that was opened with RTLD_DEEPBIND. */
static void unload_unseen(void)
{
    take_turns((int (*)(void *))dlsym(load("libc.so.6"), "dlclose"));
}

static void many_places(void)
{
    for (int turn = 0; turn < MANY_PLACES; turn++) {
        void *library = load(paths[0]);
        void *place = (void *)address_of(library);
        work_in(library, 0);
        dlclose(library);
        CHECK(mmap(place, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    }
}

static void every_library(void)
{
    for (char **path = paths; *path; path++) {
        void *library = load(*path);
        work_in(library, 0);
        dlclose(library);
    }
}

static void unload_with(void (*destructor)(void))
{
    void *library = load(paths[0]);

    ((void (*)(void (*)(void)))dlsym(library, "plugin_call_when_unloaded"))(destructor);
    dlclose(library);
}

static long read_calls(void)
{
    char line[64] = "";
    FILE *figures = fopen("/proc/thread-self/io", "r");

    CHECK(figures);
    while (strncmp(line, "syscr:", strlen("syscr:")) != 0) {
        CHECK(fgets(line, sizeof line, figures));
    }
    fclose(figures);
    return strtol(line + strlen("syscr:"), NULL, 10);
}

/* Reading the list of mappings at each call would take many reads, and a call's events take two. */
static void *stand_by_and_count_reads(void *unused)
{
    long before = read_calls();

    stand_by(NULL);
    printf("few reads: %d\n", read_calls() - before < 5L * BYSTANDER_CALLS);
    return unused;
}

static void wait_for_bystander(void)
{
    in_a_thread(stand_by_and_count_reads);
}

static void slow_destructor(void)
{
    unload_with(wait_for_bystander);
}

static void (*use_runtime)(long);

static void *use_runtime_once(void *unused)
{
    use_runtime(0);
    return unused;
}

static void wait_for_runtime_user(void)
{
    in_a_thread(use_runtime_once);
}

static void start_runtime(void)
{
    runtime = load(paths[1]);
    use_runtime = (void (*)(long))dlsym(runtime, "plugin_work");
    use_runtime(0);
}

/* As a thread pool does whose workers free their device memory. */
static void joining_destructor(void)
{
    start_runtime();
    unload_with(wait_for_runtime_user);
    puts("unloaded");
}

static atomic_bool is_done;

/* Nothing is ever unloaded, so the program itself never holds the loader's list. */
static void *reopen_and_use_runtime(void *unused)
{
    while (!is_done) {
        dlclose(load(paths[1]));
        use_runtime(0);
    }
    return unused;
}

static int count_library(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)library;
    (void)size;
    ++*(int *)count;
    return 0;
}

/* libc does not free the list's lock in the child of a fork. */
static void forks(void)
{
    pthread_t thread;
    int status = 0;

    start_runtime();
    CHECK(pthread_create(&thread, NULL, reopen_and_use_runtime, NULL) == 0);
    for (int turn = 0; turn < FORKS && status == 0; turn++) {
        if (fork() == 0) {
            int count = 0;
            alarm(30);
            dl_iterate_phdr(count_library, &count);
            _exit(count == 0);
        }
        CHECK(wait(&status) > 0);
    }
    is_done = true;
    pthread_join(thread, NULL);
    printf("status %d\n", status);
}

static void loader_errors(void)
{
    start_runtime();
    dlclose(load(paths[0]));
    CHECK(!dlopen("libmissing.so", RTLD_NOW));
    empty_region("between");
    use_runtime(0);
    BURN(20)
    const char *error = dlerror();
    printf("error: %s\n", error ? error : "none");
    printf("then none: %d\n", dlerror() == NULL);
    printf("next puts: %d\n", dlsym(RTLD_NEXT, "puts") == dlsym(load("libc.so.6"), "puts"));
    printf("private: %d\n", !dlsym(RTLD_DEFAULT, "PAPI_start") &&
                                !dlsym(RTLD_DEFAULT, "_Ux86_64_step") &&
                                !dlsym(RTLD_DEFAULT, "plugin_work"));
}

static void reloaded_runtime(void)
{
    for (int turn = 0; turn < 10; turn++) {
        void *other = load(paths[0]);
        void *library = load(paths[1]);
        work_in(library, 0);
        dlclose(turn % 2 ? library : other);
        dlclose(turn % 2 ? other : library);
    }
    puts("reloaded");
}

static void origin(void)
{
    void *outer = load("libouter.so");
    void *inner = ((void *(*)(const char *))dlsym(outer, "plugin_open"))("libinner.so");

    work_in(outer, 0);
    work_in(inner, 0);
    work_in(load("$ORIGIN/loading-two.so"), 0);
    printf("out of reach: %d\n", !dlopen("loading-one.so", RTLD_NOW));
}

static NOINLINE void called_back(void)
{
    empty_region("called back");
}

/* False if a mapping of the profiler's came between. */
static bool generate_at(char *place)
{
    /* push %rax; call *%rdi; pop %rax; ret */
    static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
    size_t bytes = 2 * (size_t)PAGE_BYTES;

    if (mmap(place, bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != place) {
        return false;
    }
    memcpy(place, code, sizeof code);
    ((void (*)(void (*)(void)))place)(called_back);
    munmap(place, bytes);
    return true;
}

/* The library's code comes to lie where generated code has run. */
static void after_generated_code(void)
{
    void *library = load(paths[0]);
    bool is_same = false;

    for (int attempt = 0; attempt < ATTEMPTS && !is_same; attempt++) {
        char *place = (char *)address_of(library);
        dlclose(library);
        bool has_run = generate_at(place);
        library = load(paths[0]);
        is_same = has_run && (char *)address_of(library) == place;
    }
    printf("same address: %d\n", is_same);
    work_in(library, 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"storm", storm},
        {"same-address", same_address},
        {"unload-unseen", unload_unseen},
        {"forks", forks},
        {"many-places", many_places},
        {"every-library", every_library},
        {"slow-destructor", slow_destructor},
        {"joining-destructor", joining_destructor},
        {"loader-errors", loader_errors},
        {"reloaded-runtime", reloaded_runtime},
        {"origin", origin},
        {"after-generated-code", after_generated_code},
        {0},
    };

    paths = argv + 2;
    return run_scenario(scenarios, argc, argv);
}
