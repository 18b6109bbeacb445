#include "tools/import/nvidia/names.h"

#include "preload/runtimes/cuda/api/call_table.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

#define ONE(name, version, id, ...) [id] = #name,
#define TWO(name, version, id, suffix, twin, ...) [id] = #name, [twin] = #name,
#define IDS(name, version, id, twin, ...) [id] = #name, [twin] = #name,

/* The calls that a live run measures, and the commonest of the others. */
static const char *const runtime_names[] = {[1] = "cudaDriverGetVersion",
                                            [2] = "cudaRuntimeGetVersion",
                                            [3] = "cudaGetDeviceCount",
                                            [4] = "cudaGetDeviceProperties",
                                            [440] = "cudaGetDeviceProperties",
                                            [8] = "cudaConfigureCall",
                                            [9] = "cudaSetupArgument",
                                            [10] = "cudaGetLastError",
                                            [11] = "cudaPeekAtLastError",
                                            [12] = "cudaGetErrorString",
                                            [13] = "cudaLaunch",
                                            [14] = "cudaFuncSetCacheConfig",
                                            [15] = "cudaFuncGetAttributes",
                                            [17] = "cudaGetDevice",
                                            [19] = "cudaSetDeviceFlags",
                                            [28] = "cudaHostGetDevicePointer",
                                            [30] = "cudaMemGetInfo",
                                            [53] = "cudaGetSymbolAddress",
                                            [55] = "cudaBindTexture",
                                            [58] = "cudaUnbindTexture",
                                            [123] = "cudaThreadExit",
                                            [129] = "cudaStreamCreate",
                                            [130] = "cudaStreamDestroy",
                                            [201] = "cudaStreamDestroy",
                                            [133] = "cudaEventCreate",
                                            [134] = "cudaEventCreateWithFlags",
                                            [135] = "cudaEventRecord",
                                            [136] = "cudaEventDestroy",
                                            [139] = "cudaEventElapsedTime",
                                            [486] = "cudaEventElapsedTime",
                                            [151] = "cudaPointerGetAttributes",
                                            [154] = "cudaDeviceCanAccessPeer",
                                            [155] = "cudaDeviceEnablePeerAccess",
                                            [198] = "cudaStreamCreateWithFlags",
                                            [202] = "cudaStreamCreateWithPriority",
                                            [200] = "cudaDeviceGetAttribute",
                                            [273] = "cudaFuncSetAttribute",
                                            CUDA_RUNTIME_CALLS(ONE, TWO, IDS)};

static const char *const driver_names[] = {[1] = "cuInit",
                                           [2] = "cuDriverGetVersion",
                                           [3] = "cuDeviceGet",
                                           [4] = "cuDeviceGetCount",
                                           [5] = "cuDeviceGetName",
                                           [6] = "cuDeviceComputeCapability",
                                           [9] = "cuDeviceGetAttribute",
                                           [259] = "cuDeviceTotalMem",
                                           [332] = "cuDeviceGetPCIBusId",
                                           [482] = "cuDeviceGetUuid",
                                           [673] = "cuModuleGetLoadingMode",
                                           [322] = "cuCtxDestroy",
                                           [303] = "cuCtxSetCurrent",
                                           [304] = "cuCtxGetCurrent",
                                           [16] = "cuCtxGetDevice",
                                           [387] = "cuDevicePrimaryCtxRelease",
                                           [22] = "cuModuleUnload",
                                           [23] = "cuModuleGetFunction",
                                           [124] = "cuStreamCreate",
                                           [118] = "cuEventCreate",
                                           [119] = "cuEventRecord",
                                           [123] = "cuEventElapsedTime",
                                           [450] = "cuPointerGetAttributes",
                                           CUDA_DRIVER_CALLS(ONE, TWO)};

const char *nvidia_api_name_of_id(struct pool *pool, bool is_driver, int64_t id)
{
    const char *const *names = is_driver ? driver_names : runtime_names;
    size_t count = is_driver ? COUNT_OF(driver_names) : COUNT_OF(runtime_names);

    if (id >= 0 && (size_t)id < count && names[id]) {
        return names[id];
    }
    return pool_format(pool, "[%s call %" PRId64 "]", is_driver ? "driver" : "runtime", id);
}

const char *nvidia_api_name(struct pool *pool, const char *name)
{
    char *plain = text_as_utf8(pool, name);

    for (char *ending; (ending = strrchr(plain, '_')) != NULL; *ending = '\0') {
        bool is_version = ending[1] == 'v' && isdigit((unsigned char)ending[2]);
        if (!is_version && !text_equals(ending, "_ptsz") && !text_equals(ending, "_ptds")) {
            break;
        }
    }
    return plain;
}

/* nvprof writes a template's number as "unsigned int=4", and Nsight as "(unsigned int)4". */
static size_t print_template_number(const char *text, FILE *stream)
{
    static const char *const types[][2] = {
        {"int", ""}, {"unsigned int", "u"}, {"long", "l"}, {"unsigned long", "ul"}, {"bool", NULL},
    };
    bool is_cast = text[0] == '(';

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t mark = is_cast + strlen(types[i][0]);
        if (!text_starts_with(text + is_cast, types[i][0]) || text[mark] != (is_cast ? ')' : '=')) {
            continue;
        }
        const char *number = text + mark + 1;
        size_t length = strspn(number, "-" DIGITS);
        if (length == 0) {
            break;
        }
        if (types[i][1]) {
            fprintf(stream, "%.*s%s", (int)length, number, types[i][1]);
        } else {
            fputs(number[0] == '0' ? "false" : "true", stream);
        }
        return mark + 1 + length;
    }
    return 0;
}

/* These two return how much of the text they have dealt with. */
static size_t print_respelled(const char *text, FILE *stream)
{
    static const char *const spellings[][2] = {
        {" *", "*"},
        {" &", "&"},
        {"(void)", "()"},
        {"<unnamed>::", ""},
        {"(anonymous namespace)::", ""},
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_starts_with(text, spellings[i][0])) {
            fputs(spellings[i][1], stream);
            return strlen(spellings[i][0]);
        }
    }
    size_t word = text_starts_with(text, "_GLOBAL__N_") ? strcspn(text, ":<>(), ") : 0;
    if (word > 0 && text_starts_with(text + word, "::")) {
        return word + strlen("::");
    }
    fputc(*text, stream);
    fputs(text_starts_with(text, ">>") ? " " : "", stream);
    return 1;
}

const char *nvidia_kernel_name(struct pool *pool, const char *name)
{
    char *respelled = NULL;
    size_t length = 0;

    if (!strchr(name, '(')) {
        return text_as_utf8(pool, name_with_parameters(pool, name));
    }
    FILE *stream = memory_or_die(open_memstream(&respelled, &length));
    const char *next = name + (text_starts_with(name, "void ") ? strlen("void ") : 0);
    while (*next) {
        bool starts_argument = next > name && (next[-1] == '<' || next[-1] == ' ');
        size_t taken = starts_argument ? print_template_number(next, stream) : 0;
        next += taken > 0 ? taken : print_respelled(next, stream);
    }
    fclose(stream);
    return text_as_utf8(pool, pool_adopt(pool, memory_or_die(respelled)));
}
