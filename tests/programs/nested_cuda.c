/* A compute construct that runs on the host, and calls CUDA from there. */
#include <stddef.h>

int cudaMalloc(void **memory, size_t bytes);
int cudaFree(void *memory);

#pragma acc routine seq
static __attribute__((noinline)) void borrow(void)
{
    void *memory = NULL;

    cudaMalloc(&memory, 4096); /* @allocate */
    cudaFree(memory);
}

int main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
#pragma acc parallel num_gangs(1) if (argc == 1) /* @construct */
    for (int turn = 0; turn < 5; turn++) {
        borrow();
    }
    return 0;
}
