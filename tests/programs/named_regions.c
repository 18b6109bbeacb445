/* Has a region named after each argument, with one inside it. */
#include "program.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        profshim_begin(argv[i]);
        empty_region("inner");
        profshim_end();
    }
    return 0;
}
