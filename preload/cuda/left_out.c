/* Takes the place of this folder's other files when the build finds no CUDA toolkit. */
#include "preload/core/notes.h"
#include "preload/core/session.h"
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

__attribute__((constructor)) static void watch_for_cuda(void)
{
    session_on_main_end(explain_if_cuda_was_used);
}
