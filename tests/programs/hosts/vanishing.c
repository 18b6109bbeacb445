/* Loses its own file or a library's while it runs. Both are copies, named app and plugin.so. */
#include "../program.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#ifndef WORKER
#define WORKER first_build
#endif

#ifdef BALLAST_MIB
__attribute__((used)) static const char ballast[BALLAST_MIB << 20] = {1};
#endif

/* Being static, it has no name in what is loaded. */
static NOINLINE void WORKER(void)
{
    profshim_begin("work"); /* @work */
    BURN(40);
    profshim_end();
}

void work(void);

void work(void)
{
    WORKER();
}

#ifndef AS_LIBRARY
static void *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);

    CHECK(library);
    return library;
}

static void call(void *library)
{
    ((void (*)(void))dlsym(library, "work"))();
}

static void deleted(void)
{
    work();
    CHECK(unlink("app") == 0);
}

static void rebuilt(void)
{
    CHECK(rename("other", "app") == 0);
    work();
}

static void killed(void)
{
    deleted();
    BURN(200);
    raise(SIGKILL);
}

static void unlinked(void)
{
    void *library = load("./plugin.so");

    CHECK(unlink("plugin.so") == 0);
    call(library);
}

static void from_memory(void)
{
    char path[64];
    int memory = memfd_create("plugin", 0);

    CHECK(sendfile(memory, open("plugin.so", O_RDONLY), NULL, 1 << 30) > 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
    void *library = load(path);
    close(memory);
    call(library);
    dlclose(library);
}

/* The same file gets other contents, as cp does it. */
static void reloaded(void)
{
    for (int build = 0; build < 2; build++) {
        void *library = load("./plugin.so");
        call(library);
        dlclose(library);
        int file = open("plugin.so", O_WRONLY | O_TRUNC);
        CHECK(build == 1 || sendfile(file, open("other", O_RDONLY), NULL, 1 << 30) > 0);
        close(file);
    }
}

/* As a compiler at run time does: each build has the same name and size, and likely the same inode.
 */
static void run_fresh_copies(bool keeps_file)
{
    static const char *const builds[] = {"plugin.so", "other"};
    const struct timespec times[] = {{1, 0}, {1, 0}};

    for (int build = 0; build < 2; build++) {
        unlink("fresh.so");
        int file = open("fresh.so", O_WRONLY | O_CREAT, 0700);
        CHECK(sendfile(file, open(builds[build], O_RDONLY), NULL, 1 << 30) > 0);
        CHECK(ftruncate(file, 1 << 18) == 0);
        CHECK(futimens(file, times) == 0 && close(file) == 0);
        void *library = load("./fresh.so");
        CHECK(keeps_file || unlink("fresh.so") == 0);
        call(library);
        dlclose(library);
    }
}

static void generated(void)
{
    run_fresh_copies(false);
}

static void backdated(void)
{
    run_fresh_copies(true);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"deleted", deleted},
        {"rebuilt", rebuilt},
        {"killed", killed},
        {"unlinked", unlinked},
        {"from-memory", from_memory},
        {"reloaded", reloaded},
        {"generated", generated},
        {"backdated", backdated},
        {"staying", work},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
#endif
