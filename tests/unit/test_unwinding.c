/* Our walk against libgcc's, and on stacks that are not stacks. */
#include "tests/support/testing.h"

#include "preload/unwind/memo.h"
#include "preload/unwind/rule_finder.h"

#include <alloca.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#define NOINLINE __attribute__((noinline))

struct reference {
    uintptr_t pcs[WALK_MAX_FRAMES];
    uint32_t count;
};

static const struct stack_bounds any_stack = {0, UINTPTR_MAX};
static struct walk walk;
static struct memo memo;
static volatile int sink;

static int load_libunwind(void **state)
{
    (void)state;
    return rule_finder_start() != NULL;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument)
{
    struct reference *reference = argument;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);

    if (pc != 0) {
        reference->pcs[reference->count++] = interrupted ? pc : pc - 1;
    }
    return _URC_NO_REASON;
}

static NOINLINE void compare_with_libgcc(void)
{
    struct reference reference = {0};

    _Unwind_Backtrace(note_frame, &reference);
    walk_from_frame(&walk, __builtin_frame_address(0), any_stack, modules_epoch());
    /* libgcc starts with this function; we start with its caller. */
    assert_int_equal(walk.frame_count, reference.count - 1);
    for (uint32_t i = 0; i < walk.frame_count; i++) {
        assert_int_equal(walk.frames[i].pc, reference.pcs[i + 1]);
    }
    sink++;
}

static int compare_in_callback(const void *one, const void *other)
{
    compare_with_libgcc();
    return *(const int *)one - *(const int *)other;
}

static void compare_in_handler(int number)
{
    compare_with_libgcc();
    sink += number;
}

TEST(walks_agree_with_libgccs)
{
    int numbers[] = {2, 1};

    sink = 0;
    compare_with_libgcc();
    qsort(numbers, 2, sizeof numbers[0], compare_in_callback);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = compare_in_handler}, NULL);
    raise(SIGUSR1);
    assert_true(sink >= 3 + SIGUSR1);
}

/* Returns whether the memo knew the path, and checks that it knew it rightly. */
static NOINLINE bool recognise(uint32_t path)
{
    struct memo_start start = {__builtin_frame_address(0), 0, modules_epoch()};
    uint32_t known = memo_find(&memo, start);

    if (known == 0) {
        walk_from_frame(&walk, start.frame, any_stack, start.epoch);
        memo_store(&memo, start, &walk, path);
    }
    assert_true(known == 0 || known == path);
    return known != 0;
}

static NOINLINE bool inner(size_t bytes, uint32_t path)
{
    volatile char *room = alloca(bytes);
    bool known = recognise(path);

    room[0] = 0;
    return known;
}

/* The same depth in all, split differently, and with the other split's words still lying there. */
static NOINLINE bool outer(size_t bytes, uint32_t path)
{
    volatile char *room = alloca(bytes);
    bool known = inner(4096 - bytes, path);

    room[0] = 0;
    return known;
}

TEST(the_memo_tells_apart_stacks_of_equal_depth)
{
    int hits = 0;

    for (sink = 0; sink < 10; sink++) {
        uint32_t split = (uint32_t)sink % 2;
        hits += outer(1024 + 2048 * split, 1 + split);
    }
    assert_int_equal(hits, 8);
}

TEST(an_unload_makes_the_memo_forget)
{
    int hits = 0;

    for (sink = 0; sink < 4; sink++) {
        hits += recognise(3);
        if (sink == 1) {
            modules_begin_unload();
            modules_end_unload();
        }
    }
    assert_int_equal(hits, 2);
}

/* The bits of `turns` choose among two lines, from `turning_depth` inwards. */
static NOINLINE bool descend(int depth, uint32_t turns, int turning_depth)
{
    bool known;

    if (depth == 0) {
        known = recognise(turns + 1);
        sink = 0;
    } else if (depth <= turning_depth && turning_depth - depth < 32 &&
               turns >> (turning_depth - depth) & 1) {
        known = descend(depth - 1, turns, turning_depth);
        sink = 1;
    } else {
        known = descend(depth - 1, turns, turning_depth);
        sink = 2;
    }
    return known;
}

/* How many of that many paths, which begin to differ at `turning_depth`, the last round knew. */
static uint32_t known_paths(int depth, int turning_depth, uint32_t paths, int rounds)
{
    uint32_t known = 0;

    memo_clear(&memo);
    for (volatile uint32_t call = 0; call < paths * (uint32_t)rounds; call++) {
        known = call % paths == 0 ? 0 : known;
        known += descend(depth, call % paths, turning_depth);
    }
    return known;
}

TEST(the_memo_knows_many_deep_paths_wherever_they_differ)
{
    assert_int_equal(known_paths(200, 200, 512, 2), 512);
    assert_int_equal(known_paths(200, 100, 512, 2), 512);
    assert_int_equal(known_paths(200, 12, 4096, 2), 4096);
    assert_int_equal(known_paths(900, 900, 4, 2), 4);
}

TEST(a_full_memo_stays_within_its_bounds_and_keeps_what_it_knows)
{
    assert_in_range(known_paths(20, 20, 40000, 2), 10000, 39999);
    assert_true(memo.used_bytes + memo.runs.capacity * sizeof *memo.runs.entries <=
                MEMO_OWN_BYTES + MEMO_SHARED_BYTES);
    memo_clear(&memo);
}

TEST(garbage_beside_unreadable_pages_is_survived)
{
    enum {
        WORDS = 512
    };
    uintptr_t *pages = mmap(NULL, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t *stack = pages + WORDS;
    unsigned seed = 1;
    uint32_t deepest = 0;

    assert_int_equal(mprotect(stack, 4096, PROT_READ | PROT_WRITE), 0);
    for (int turn = 0; turn < 500; turn++) {
        for (int i = 0; i < WORDS; i++) {
            uintptr_t choices[] = {(uintptr_t)qsort, (uintptr_t)outer, (uintptr_t)pages, 0};
            stack[i] = choices[rand_r(&seed) % 4] + (uintptr_t)(rand_r(&seed) % 200);
        }
        struct machine_registers registers = {stack[0], (uintptr_t)(stack + turn), stack[1], NULL};
        walk_from_registers(&walk, registers, (struct stack_bounds){0}, modules_epoch());
        deepest = walk.frame_count > deepest ? walk.frame_count : deepest;
    }
    assert_in_range(deepest, 3, WALK_MAX_FRAMES);
    munmap(pages, 3 * 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_agree_with_libgccs),
        cmocka_unit_test(the_memo_tells_apart_stacks_of_equal_depth),
        cmocka_unit_test(an_unload_makes_the_memo_forget),
        cmocka_unit_test(the_memo_knows_many_deep_paths_wherever_they_differ),
        cmocka_unit_test(a_full_memo_stays_within_its_bounds_and_keeps_what_it_knows),
        cmocka_unit_test(garbage_beside_unreadable_pages_is_survived),
    };

    return cmocka_run_group_tests(tests, load_libunwind, NULL);
}
