#include "preload/runtimes/cuda/cupti_claims.h"

#include "preload/intercept/interceptor.h"
#include "preload/runtimes/cuda/api/calls.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    CUPTI_ARGUMENT_WORDS = 4
};

static void (*_Atomic give_way_to_program)(void);
static atomic_bool is_claimed;

static void give_way_if_claimed(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (is_claimed && give_way_to_program) {
        pthread_once(&once, give_way_to_program);
    }
}

/* Another library's constructor may have claimed CUPTI before ours ran. */
void cupti_claims_start(void (*give_way)(void))
{
    give_way_to_program = give_way;
    give_way_if_claimed();
}

static uintptr_t claim(const struct arguments *arguments, size_t word_count)
{
    if (!interceptor_is_in_library(interceptor_caller(arguments), "libcupti")) {
        is_claimed = true;
        give_way_if_claimed();
    }
    return interceptor_forward(arguments, word_count);
}

/* Our own calls go straight to the library that we opened. */
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiActivityEnable, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiActivityRegisterCallbacks, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiSubscribe, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiSubscribe_v2, NULL, claim, CUPTI_ARGUMENT_WORDS)
