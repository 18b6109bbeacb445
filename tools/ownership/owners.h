/* Tells the user's code from libraries', by the rules in catalog/code/owners.json. */
#ifndef TOOLS_OWNERSHIP_OWNERS_H
#define TOOLS_OWNERSHIP_OWNERS_H

#include <stdbool.h>

enum owner {
    OWNER_USER,
    OWNER_SHIM,
    /* The C, C++, Fortran and OpenMP runtimes. Their CPU time goes to the function that called. */
    OWNER_SYSTEM,
    /* The same, for libraries of headers, and for what `--library` names. */
    OWNER_LIBRARY,
    OWNER_OPENACC,
    /* NVIDIA's libraries, and the code in cudart's headers. */
    OWNER_CUDA,
    /* Thrust and CUB. What they do on the host is the caller's CPU time, as with std::sort. */
    OWNER_CUDA_TEMPLATE,
    /* The driver, CUPTI, and the insides of a static cudart: what cudart's entries call. */
    OWNER_CUDA_INTERNAL,
    /* What nvcc generates for <<<>>>. */
    OWNER_LAUNCH_STUB,
};

/* As profiles and the rules spell them. An unknown name is a library's. */
const char *owner_name(enum owner owner);
enum owner owner_named(const char *name);

enum owner owner_of_module(const char *file_name);
/* For a function in one of the user's modules. `file` may be NULL. */
enum owner owner_of_function(const char *name, const char *file);
/* For a function of which only the name is known. */
enum owner owner_of_import(const char *name);

/* Such as cudaMalloc. Users give their own functions such names too. */
bool owner_name_looks_like_cudart(const char *name);

#endif
