/* Calls of a library that all return in the ordinary way. Each scenario checks its own results. */
#include "program.h"
#include "wrap_library.h"

#include <complex.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>

enum {
    /* The first call from a site takes another route through the profiler than later ones. */
    TURNS = 3,
    TOUCHED_PAGES = 100,
};

int old_lib_versioned(void);
__asm__(".symver old_lib_versioned, lib_versioned@OLD");

static int (*volatile stored_leaf)(int) = lib_leaf;
static volatile int turns = TURNS;

static void scalars(void)
{
    for (int turn = 0; turn < turns; turn++) {
        CHECK(lib_integers(1, 2, 3, 4, 5, 6, 7, 8, 9) == 285); /* @integers */
        CHECK(lib_reals(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 385);
        CHECK(lib_variadic(10, 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9., 10,
                           10.) == 385);
        CHECK(lib_vector_count(0, 1., 2., 3.) == 3);
        CHECK(lib_extended(1, 0x1p-63L) == 1 + 0x1p-63L);
        CHECK(lib_complex(1 + 2 * I) == 2 + 4 * I);
        CHECK(lib_extended_complex(1 + 2 * I) == 2 + 4 * I);
    }
}

static void aggregates(void)
{
    static struct block block;

    for (int i = 0; i < BLOCK_WORDS; i++) {
        block.words[i] = i;
    }
    for (int turn = 0; turn < turns; turn++) {
        struct two_longs swapped = lib_swap((struct two_longs){1, 2});
        CHECK(swapped.first == 2 && swapped.second == 1);
        struct block reversed = lib_reverse(block);
        for (int i = 0; i < BLOCK_WORDS; i++) {
            CHECK(reversed.words[i] == BLOCK_WORDS - 1 - i);
        }
        two_doubles difference = lib_sse((two_doubles){5, 7}, (two_doubles){1, 2});
        CHECK(difference[0] == 4 && difference[1] == 5);
    }
}

static void surroundings(void)
{
    for (int turn = 0; turn < turns; turn++) {
        errno = EDOM;
        feclearexcept(FE_ALL_EXCEPT);
        CHECK(lib_exchange_errno(ERANGE) == EDOM && errno == ERANGE);
        CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    }
}

static void arguments(void)
{
    scalars();
    aggregates();
    surroundings();
}

/* The loader's lazy binding destroys r10, so this needs `-z now`. */
static void static_chain(void)
{
    void *found = NULL;

    __asm__ volatile("movq %1, %%r10; call lib_static_chain@PLT"
                     : "=a"(found)
                     : "r"(&found)
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
    CHECK(found == &found);
}

static AVX void avx(void)
{
    four_doubles low = {1, 1, 0, 0};

    for (int turn = 0; turn < turns; turn++) {
        four_doubles full = {1, 2, 3, 4 + turn};
        four_doubles sum = lib_avx(full, full, full, full, full, full, full, full, full);
        CHECK(sum[0] == 12 && sum[1] == 24 && sum[2] == 36 && sum[3] == 12 * full[3]);
        sum = lib_avx(low, low, low, low, low, low, low, full, low);
        CHECK(sum[0] == 12 && sum[2] == 6 && sum[3] == 2 * full[3]);
        sum = lib_avx(low, low, low, low, low, low, low, low, low);
        CHECK(sum[0] == 12 && sum[2] == 0 && sum[3] == 0);
    }
}

static AVX512 void avx512(void)
{
    for (int turn = 0; turn < turns; turn++) {
        eight_doubles steps = {0, 1, 2, 3, 4, 5, 6, 7};
        eight_doubles difference = lib_avx512(3 * steps, steps);
        for (int i = 0; i < 8; i++) {
            CHECK(difference[i] == 2 * i);
        }
    }
}

static void symbols(void)
{
    for (int turn = 0; turn < turns; turn++) {
        CHECK(lib_chosen_at_load() == 7);
        CHECK(old_lib_versioned() == 1); /* @old */
        CHECK(lib_versioned() == 2);     /* @new */
    }
}

static void pointers(void)
{
    CHECK(lib_is_leaf(lib_leaf) && lib_is_leaf(stored_leaf));
    CHECK(dlsym(RTLD_DEFAULT, "lib_leaf") == (void *)lib_leaf);
    CHECK(lib_leaf(1) == 2); /* @beside-pointer */
}

/* A compiler may keep the address in one register for both uses. */
static void pointers_in_loop(void)
{
    for (int turn = 0; turn < turns; turn++) {
        CHECK(lib_leaf(turn) == turn + 1 && lib_is_leaf(lib_leaf));
    }
}

static NOINLINE int ends_in_call(int number)
{
    return lib_leaf(number); /* @tail-call */
}

static void nesting(void)
{
    CHECK(lib_outer(1) == 4); /* @outer */
    CHECK(lib_tail(2) == 5);  /* @tail */
    CHECK(ends_in_call(turns) == TURNS + 1);
}

static void recursion(void)
{
    CHECK(lib_recurse(1000) == 1000); /* @recursion */
}

static NOINLINE void in_region(void)
{
    empty_region("inside"); /* @inside */
}

static NOINLINE void regions(void)
{
    lib_call(in_region);
    lib_begin_region("outlasting");
    CHECK(lib_leaf(1) == 2);
    profshim_end();
}

static NOINLINE void burn(void)
{
    lib_burn(200);
    CHECK(turns == TURNS);
}

static void faults(void)
{
    size_t bytes = (size_t)TOUCHED_PAGES * PAGE_BYTES;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    lib_touch(memory, 0);
    lib_touch(memory, TOUCHED_PAGES); /* @touch */
    CHECK(memory[0] == 1);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"arguments", arguments},
        {"static-chain", static_chain},
        {"avx", avx},
        {"avx512", avx512},
        {"symbols", symbols},
        {"pointers", pointers},
        {"pointers-in-loop", pointers_in_loop},
        {"nesting", nesting},
        {"recursion", recursion},
        {"regions", regions},
        {"burn", burn},
        {"faults", faults},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
