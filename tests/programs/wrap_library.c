#include "wrap_library.h"

#include "program.h"

#include <errno.h>
#include <stdarg.h>

static volatile int sink;

long lib_integers(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

double lib_reals(double a, double b, double c, double d, double e, double f, double g, float h,
                 double i, double j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

double lib_variadic(int count, ...)
{
    va_list arguments;
    double sum = 0;

    va_start(arguments, count);
    for (int i = 0; i < count; i++) {
        int weight = va_arg(arguments, int);
        sum += weight * va_arg(arguments, double);
    }
    va_end(arguments);
    return sum;
}

struct two_longs lib_swap(struct two_longs pair)
{
    return (struct two_longs){pair.second, pair.first};
}

struct block lib_reverse(struct block block)
{
    struct block reversed;

    for (int i = 0; i < BLOCK_WORDS; i++) {
        reversed.words[i] = block.words[BLOCK_WORDS - 1 - i];
    }
    return reversed;
}

long double lib_extended(long double a, long double b)
{
    return a + b;
}

_Complex double lib_complex(_Complex double number)
{
    return number + number;
}

_Complex long double lib_extended_complex(_Complex long double number)
{
    return number + number;
}

two_doubles lib_sse(two_doubles a, two_doubles b)
{
    return a - b;
}

four_doubles lib_avx(four_doubles a, four_doubles b, four_doubles c, four_doubles d, four_doubles e,
                     four_doubles f, four_doubles g, four_doubles h, four_doubles i)
{
    return a + b + c + d + e + f + g + 2 * h + 3 * i;
}

eight_doubles lib_avx512(eight_doubles a, eight_doubles b)
{
    return a - b;
}

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".globl lib_static_chain, lib_vector_count\n"
        ".type lib_static_chain, @function\n"
        ".type lib_vector_count, @function\n"
        "lib_static_chain: movq %r10, %rax; ret\n"
        "lib_vector_count: movzbl %al, %eax; ret\n"
        ".popsection");
#endif

int lib_exchange_errno(int value)
{
    int before = errno;

    errno = value;
    return before;
}

int lib_leaf(int number)
{
    return number + 1;
}

int lib_outer(int number)
{
    lib_burn(20);
    return 2 * lib_leaf(number); /* @own-call */
}

int lib_tail(int number)
{
    return lib_leaf(2 * number);
}

/* A compiler lets a function call itself directly, which no hook would see. */
int lib_recurse_again(int depth);
__asm__(".globl lib_recurse_again; .set lib_recurse_again, lib_recurse");

int lib_recurse(int depth)
{
    sink = depth > 1 ? lib_recurse_again(depth - 1) : 0; /* @own-recursion */
    return sink + 1;
}

void lib_call(void (*callback)(void))
{
    callback();
    sink = 0;
}

void lib_burn(int milliseconds)
{
    BURN(milliseconds)
}

void lib_touch(char *memory, size_t pages)
{
    for (size_t page = 0; page < pages; page++) {
        ((volatile char *)memory)[page * PAGE_BYTES] = 1;
    }
}

void lib_begin_region(const char *name)
{
    profshim_begin(name);
    sink = 0;
}

static int chosen(void)
{
    return 7;
}

__attribute__((used)) static int (*choose(void))(void)
{
    return chosen;
}

int lib_chosen_at_load(void) __attribute__((ifunc("choose")));

int versioned_old(void)
{
    return 1;
}

int versioned_new(void)
{
    return 2;
}

__asm__(".symver versioned_old, lib_versioned@OLD\n"
        ".symver versioned_new, lib_versioned@@NEW");

int lib_is_leaf(int (*function)(int))
{
    return function == lib_leaf;
}
