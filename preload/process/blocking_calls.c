/* The functions of libc in which a thread may sleep. Each is passed on, and timed. */
#include "preload/intercept/loaded_module.h"
#include "preload/recorder/blocking.h"
#include "preload/recorder/blocking_functions.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"

#include <stdio.h>

/* None takes more than six words, and they are passed on unread. */
#define WORDS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
typedef uintptr_t any_function(WORDS);

#define ALL_FUNCTIONS(X)                                                                           \
    TIMED_FUNCTIONS(X) X(pthread_mutex_lock, ) X(_IO_file_read, ) X(_IO_file_write, )

/* In a mutex's kind: it is robust, or has a protocol for priorities. */
enum {
    SPECIAL_MUTEX = 16 | 32 | 64
};

enum function {
#define NUMBER(name, version) NUMBER_OF_##name,
    ALL_FUNCTIONS(NUMBER) FUNCTION_COUNT
};

static const char *const names[] = {
#define NAME(name, version) #name,
    ALL_FUNCTIONS(NAME)};

/* The linker's names for where this library starts, and where its code ends. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static any_function *_Atomic originals[FUNCTION_COUNT];

/* Another library's constructor may call one before ours has found them all. */
static COLD any_function *find_original(enum function function)
{
    int saved_errno = errno;
    struct loader_error *error = loader_error_set_aside();
    void *found = dlsym(RTLD_NEXT, names[function]);
    any_function *original = NULL;

#if defined(__x86_64__)
    /* Before glibc 2.36, dlsym gives the version for another kind of condition variable. */
    if ((function == NUMBER_OF_pthread_cond_wait || function == NUMBER_OF_pthread_cond_timedwait) &&
        found == dlvsym(RTLD_NEXT, names[function], "GLIBC_2.2.5")) {
        found = dlvsym(RTLD_NEXT, names[function], "GLIBC_2.3.2");
    }
#endif
    *(void **)&original = found;
    originals[function] = original;
    loader_error_put_back(error);
    errno = saved_errno;
    return original;
}

static inline any_function *original_of(enum function function)
{
    any_function *original = atomic_load_explicit(&originals[function], memory_order_relaxed);

    return original ? original : find_original(function);
}

static uintptr_t pass_on(WORDS, enum function function, const char *name, int descriptor)
{
    any_function *original = original_of(function);
    struct blocking_call call;

    blocking_begin(&call);
    call.descriptor = descriptor;
    uintptr_t result = original(a, b, c, d, e, f);
    blocking_end(&call, name);
    return result;
}

#define DEFINE_WRAPPER(name, version)                                                              \
    EXPORTED any_function versioned_##name;                                                        \
    uintptr_t versioned_##name(WORDS)                                                              \
    {                                                                                              \
        return pass_on(a, b, c, d, e, f, NUMBER_OF_##name, #name, (int)a);                         \
    }                                                                                              \
    EXPORT_AS(versioned_##name, name, version)
TIMED_FUNCTIONS(DEFINE_WRAPPER)

#define DEFINE_ALIAS(name, version)                                                                \
    EXPORTED any_function versioned_later_##name __attribute__((alias("versioned_" #name)));       \
    EXPORT_AS(versioned_later_##name, name, version)
LATER_VERSIONS(DEFINE_ALIAS)
#if defined(__x86_64__)
DEFINE_ALIAS(clock_nanosleep, V2_17)
#endif

/*
 * A free mutex costs no reading of the clock. Nor does it need dlsym, which may allocate, when an
 * allocator locks one before we have started.
 */
EXPORTED int versioned_mutex_lock(pthread_mutex_t *mutex);
EXPORT_AS(versioned_mutex_lock, pthread_mutex_lock, V2_2_5)
int versioned_mutex_lock(pthread_mutex_t *mutex)
{
    enum function function = NUMBER_OF_pthread_mutex_lock;
    /* Trying a robust mutex that cannot be recovered leaves it locked. */
    bool tries_first =
        !(mutex->__data.__kind & SPECIAL_MUTEX) && (current_thread || !originals[function]);
    int error = tries_first ? pthread_mutex_trylock(mutex) : EBUSY;

    if (error != EBUSY) {
        return error;
    }
    /* Recording a wait for one of our own locks would need that lock, or others. */
    if ((uintptr_t)__builtin_return_address(0) - (uintptr_t)__ehdr_start <
        (uintptr_t)(__etext - __ehdr_start)) {
        return (int)original_of(function)((uintptr_t)mutex, 0, 0, 0, 0, 0);
    }
    return (int)pass_on((uintptr_t)mutex, 0, 0, 0, 0, 0, function, "pthread_mutex_lock", -1);
}

static uintptr_t stream_read(uintptr_t stream, uintptr_t buffer, uintptr_t bytes)
{
    return pass_on(stream, buffer, bytes, 0, 0, 0, NUMBER_OF__IO_file_read, "read",
                   ((FILE *)stream)->_fileno);
}

static uintptr_t stream_write(uintptr_t stream, uintptr_t buffer, uintptr_t bytes)
{
    return pass_on(stream, buffer, bytes, 0, 0, 0, NUMBER_OF__IO_file_write, "write",
                   ((FILE *)stream)->_fileno);
}

/*
 * stdio calls read and write from inside libc, where no wrapper sees it. But it does so through
 * tables of functions, which lie side by side. Changing those times fgets, printf and the rest only
 * when they go to the kernel. If that is refused, their sleep is still in the thread's total.
 */
static void redirect_streams(void)
{
    enum {
        WORDS_EACH_WAY = 512
    };
    struct loader_error *error = loader_error_set_aside();
    uintptr_t *table = dlsym(RTLD_NEXT, "_IO_file_jumps");
    uintptr_t reads = (uintptr_t)originals[NUMBER_OF__IO_file_read];
    uintptr_t writes = (uintptr_t)originals[NUMBER_OF__IO_file_write];
    struct loaded_module library;

    loader_error_put_back(error);
    if (!table || !reads || !writes || !loaded_module_find((uintptr_t)table, &library)) {
        return;
    }
    for (uintptr_t *word = table - WORDS_EACH_WAY; word < table + WORDS_EACH_WAY; word++) {
        if (loaded_module_holds(&library, (uintptr_t)word) && (*word == reads || *word == writes) &&
            loaded_module_unlock(&library, word)) {
            *word = *word == reads ? (uintptr_t)stream_read : (uintptr_t)stream_write;
        }
    }
    loaded_module_lock(&library);
}

/* A signal handler may be the first to call one, and could not look it up. */
__attribute__((constructor)) static void start_timing(void)
{
    int saved_errno = errno;

    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        original_of(function);
    }
    if (session_start_runtime(&blocking_runtime)) {
        redirect_streams();
    }
    errno = saved_errno;
}
