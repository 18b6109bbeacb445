/* MPI rank r enters "solve" r + 1 times. With the argument "kill", rank 1 dies halfway. */
#include "program.h"

#include <mpi.h>
#include <signal.h>

int main(int argc, char **argv)
{
    int rank = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step <= rank; step++) {
        profshim_begin("solve");
        BURN(20);
        profshim_end();
    }
    if (rank == 2) {
        empty_region("write results");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && argc > 1 && strcmp(argv[1], "kill") == 0) {
        raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
