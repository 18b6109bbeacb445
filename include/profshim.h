/*
 * Named regions for profshim.
 *
 *     profshim_begin("assemble");
 *     ...
 *     profshim_end();
 *
 * Regions nest, and belong to the thread that began them. The name is copied, so it may live in a
 * buffer that is reused. No link flag is needed; without the profiler both calls do nothing.
 */
#ifndef PROFSHIM_H
#define PROFSHIM_H

#if defined(__GNUC__) && defined(__ELF__)

#ifdef __cplusplus
extern "C" {
#endif

/* Defined by libprofshim.so when it is preloaded, and null otherwise. */
void profshim_region_begin(const char *name) __attribute__((weak, visibility("default")));
void profshim_region_end(void) __attribute__((weak, visibility("default")));

/* Position-dependent code would have the weak symbol fixed to null at link time. */
#if defined(__x86_64__)
#define PROFSHIM_FIND_(pointer, symbol)                                                            \
    __asm__(".weak " #symbol "\n\tmovq " #symbol "@GOTPCREL(%%rip), %0" : "=r"(pointer))
#elif defined(__aarch64__)
#define PROFSHIM_FIND_(pointer, symbol)                                                            \
    __asm__(".weak " #symbol "\n\tadrp %0, :got:" #symbol "\n\tldr %0, [%0, :got_lo12:" #symbol    \
            "]"                                                                                    \
            : "=r"(pointer))
#else
#define PROFSHIM_FIND_(pointer, symbol) ((pointer) = (symbol))
#endif

static __inline__ __attribute__((always_inline, no_instrument_function)) void
profshim_begin(const char *name)
{
    void (*begin)(const char *);

    PROFSHIM_FIND_(begin, profshim_region_begin);
    if (begin) {
        begin(name);
        /* A tail call would take the caller's frame off the stack. */
        __asm__ __volatile__("");
    }
}

static __inline__ __attribute__((always_inline, no_instrument_function)) void profshim_end(void)
{
    void (*end)(void);

    PROFSHIM_FIND_(end, profshim_region_end);
    if (end) {
        end();
    }
}

#ifdef __cplusplus
}
#endif

#else

#define profshim_begin(name) ((void)(name))
#define profshim_end() ((void)0)

#endif

#endif
