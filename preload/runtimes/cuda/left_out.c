/* Takes the place of this folder's other files when the build finds no CUDA toolkit. */
#include "preload/state/notes.h"
#include "preload/state/runtime.h"
#include "preload/support/loader_error.h"

#include <dlfcn.h>

static void explain_if_cuda_was_used(void)
{
    struct loader_error *error = loader_error_set_aside();

    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
        note_add("CUDA calls, GPU time and GPU metrics are n/a: profshim was built without the "
                 "CUDA toolkit; rebuild with `make CUDA_HOME=...`");
    }
    loader_error_put_back(error);
}

DEFINE_RUNTIME(cuda_runtime, .name = "cuda", .end_main = explain_if_cuda_was_used);
