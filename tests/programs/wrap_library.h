/* A library with a function for every way of passing arguments and of leaving a call. */
#ifndef TESTS_PROGRAMS_WRAP_LIBRARY_H
#define TESTS_PROGRAMS_WRAP_LIBRARY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__x86_64__)
#define AVX __attribute__((target("avx")))
#define AVX512 __attribute__((target("avx512f")))
#else
#define AVX
#define AVX512
#endif

enum {
    BLOCK_WORDS = 4000
};

typedef double two_doubles __attribute__((vector_size(16)));
typedef double four_doubles __attribute__((vector_size(32)));
typedef double eight_doubles __attribute__((vector_size(64)));

struct two_longs {
    long first;
    long second;
};

struct block {
    long words[BLOCK_WORDS];
};

long lib_integers(long a, long b, long c, long d, long e, long f, long g, long h, long i);
double lib_reals(double a, double b, double c, double d, double e, double f, double g, float h,
                 double i, double j);
double lib_variadic(int count, ...);
struct two_longs lib_swap(struct two_longs pair);
struct block lib_reverse(struct block block);
long double lib_extended(long double a, long double b);
_Complex double lib_complex(_Complex double number);
_Complex long double lib_extended_complex(_Complex long double number);
two_doubles lib_sse(two_doubles a, two_doubles b);
AVX four_doubles lib_avx(four_doubles a, four_doubles b, four_doubles c, four_doubles d,
                         four_doubles e, four_doubles f, four_doubles g, four_doubles h,
                         four_doubles i);
AVX512 eight_doubles lib_avx512(eight_doubles a, eight_doubles b);
/* These two return what they find in r10 and in al. */
void *lib_static_chain(void);
int lib_vector_count(int unused, ...);
/* Returns errno as it was. */
int lib_exchange_errno(int value);

int lib_leaf(int number);
int lib_outer(int number);
int lib_tail(int number);
int lib_recurse(int depth);
void lib_call(void (*callback)(void));
void lib_burn(int milliseconds);
void lib_touch(char *memory, size_t pages);
void lib_begin_region(const char *name);
int lib_chosen_at_load(void);
int lib_versioned(void);
int lib_is_leaf(int (*function)(int));

#ifdef __cplusplus
}
#endif

#endif
