// C++ names and exceptions, as a program and as a plugin of a C program.
#include "program.h"

#include <algorithm>
#include <pthread.h>
#include <stdexcept>
#include <vector>

namespace physics
{

struct Region {
    ALWAYS_INLINE explicit Region(const char *name)
    {
        profshim_begin(name);
    }
    ALWAYS_INLINE ~Region()
    {
        profshim_end();
        puts("destroyed");
    }
};

template <typename Number> struct Grid {
    NOINLINE Number advance(Number step) const
    {
        profshim_begin("advance"); // @advance
        profshim_end();
        return step;
    }
};

NOINLINE void overloaded(int milliseconds){BURN(milliseconds)}

NOINLINE void overloaded(double seconds){BURN(static_cast<long>(seconds * 1000))}

NOINLINE void sort_numbers()
{
    std::vector<unsigned> numbers(100000, 1);

    for (long end = thread_cpu_ms() + 150; thread_cpu_ms() < end;) {
        for (size_t i = 1; i < numbers.size(); i++) {
            numbers[i] = numbers[i - 1] * 1664525 + 1013904223;
        }
        std::sort(numbers.begin(), numbers.end());
    }
}

} // namespace physics

namespace
{
struct Local {
    static ALWAYS_INLINE void step()
    {
        profshim_begin("local");
        profshim_end();
    }
};
} // namespace

static NOINLINE void fail()
{
    physics::Region region("thrown through");
    throw std::runtime_error("caught");
}

static void *leave_thread(void *)
{
    physics::Region region("left by pthread_exit");
    pthread_exit(nullptr);
}

extern "C" void plugin_main()
{
    pthread_t thread;

    try {
        fail();
    } catch (const std::exception &error) {
        puts(error.what());
    }
    pthread_create(&thread, nullptr, leave_thread, nullptr);
    pthread_join(thread, nullptr);
}

int main(int argc, char **)
{
    physics::Grid<double>().advance(argc);
    physics::overloaded(60 * argc);
    physics::overloaded(0.06 * argc);
    physics::sort_numbers();
    Local::step();
    [] { /* @first-lambda */
         profshim_begin("in a lambda");
         profshim_end();
    }();
    [] { /* @second-lambda */
         profshim_begin("in another");
         profshim_end();
    }();
    return 0;
}
