/*
 * The CUDA calls that are measured. Ids are CUPTI's, as numbers because their names change between
 * releases. Argument positions count from 0. No NVIDIA header may come before this one in a file
 * that expands the table, since they rename these functions with macros.
 *
 *   ONE(name, version, id, effect, size, direction)
 *   TWO(name, version, id, suffix, id, ...)   with a twin for the per-thread default stream
 *   IDS(name, version, id, id, ...)           further ids of symbols that are listed already
 */
#ifndef PRELOAD_RUNTIMES_CUDA_API_CALL_TABLE_H
#define PRELOAD_RUNTIMES_CUDA_API_CALL_TABLE_H

#define CUDA_RUNTIME_CALLS(ONE, TWO, IDS)                                                          \
    ONE(cudaMalloc, , 20, ALLOCATE, BYTES(1), NONE)                                                \
    ONE(cudaMallocPitch, , 21, ALLOCATE, AREA(2), NONE)                                            \
    ONE(cudaMalloc3D, , 140, ALLOCATE, EXTENT(1), NONE)                                            \
    ONE(cudaMallocArray, , 23, ALLOCATE, DESCRIBED(RUNTIME_ARRAY), NONE)                           \
    ONE(cudaMalloc3DArray, , 141, ALLOCATE, DESCRIBED(RUNTIME_ARRAY_3D), NONE)                     \
    ONE(cudaMallocMipmappedArray, , 192, ALLOCATE, DESCRIBED(RUNTIME_MIPMAP), NONE)                \
    ONE(cudaMallocHost, , 25, ALLOCATE_PINNED, BYTES(1), NONE)                                     \
    ONE(cudaHostAlloc, , 27, ALLOCATE_PINNED, BYTES(1), NONE)                                      \
    ONE(cudaHostRegister, , 152, PIN, BYTES(1), NONE)                                              \
    TWO(cudaMallocAsync, , 373, _ptsz, 374, ALLOCATE_LASTING, BYTES(1), NONE)                      \
    TWO(cudaMallocFromPoolAsync, , 391, _ptsz, 392, ALLOCATE_FROM_POOL, BYTES(1), NONE)            \
    ONE(cudaMemPoolCreate, , 383, CREATE_POOL, NOTHING, NONE)                                      \
    ONE(cudaMemGetDefaultMemPool, , 518, GET_POOL, NOTHING, NONE)                                  \
    ONE(cudaMemGetMemPool, , 519, GET_POOL, NOTHING, NONE)                                         \
    ONE(cudaFree, , 22, FREE, NOTHING, NONE)                                                       \
    ONE(cudaFreeArray, , 24, FREE, NOTHING, NONE)                                                  \
    ONE(cudaFreeMipmappedArray, , 194, FREE, NOTHING, NONE)                                        \
    ONE(cudaFreeHost, , 26, FREE, NOTHING, NONE)                                                   \
    ONE(cudaHostUnregister, , 153, FREE, NOTHING, NONE)                                            \
    TWO(cudaFreeAsync, , 375, _ptsz, 376, FREE, NOTHING, NONE)                                     \
    ONE(cudaMallocManaged, , 206, ALLOCATE_MANAGED, BYTES(1), NONE)                                \
    TWO(cudaStreamAttachMemAsync, , 208, _ptsz, 241, MANAGED, BYTES(2), NONE)                      \
    TWO(cudaMemPrefetchAsync, , 252, _ptsz, 253, MANAGED, BYTES(1), NONE)                          \
    TWO(cudaMemPrefetchAsync, _v2, 449, _ptsz, 450, MANAGED, BYTES(1), NONE)                       \
    ONE(cudaMemAdvise, , 254, MANAGED, BYTES(1), NONE)                                             \
    ONE(cudaMemAdvise, _v2, 448, MANAGED, BYTES(1), NONE)                                          \
    TWO(cudaMemPrefetchBatchAsync, , 487, _ptsz, 488, MANAGED, BATCH(1), NONE)                     \
    TWO(cudaMemDiscardBatchAsync, , 489, _ptsz, 490, MANAGED, BATCH(1), NONE)                      \
    TWO(cudaMemDiscardAndPrefetchBatchAsync, , 491, _ptsz, 492, MANAGED, BATCH(1), NONE)           \
    TWO(cudaMemcpy, , 31, _ptds, 215, COPY, BYTES(2), KIND(3))                                     \
    TWO(cudaMemcpyAsync, , 41, _ptsz, 225, COPY, BYTES(2), KIND(3))                                \
    TWO(cudaMemcpy2D, , 32, _ptds, 216, COPY, AREA(4), KIND(6))                                    \
    TWO(cudaMemcpy2DAsync, , 44, _ptsz, 228, COPY, AREA(4), KIND(6))                               \
    TWO(cudaMemcpy3D, , 144, _ptds, 245, COPY, DESCRIBED(RUNTIME_3D), NONE)                        \
    TWO(cudaMemcpy3DAsync, , 145, _ptsz, 246, COPY, DESCRIBED(RUNTIME_3D), NONE)                   \
    TWO(cudaMemcpyToSymbol, , 39, _ptds, 223, COPY, BYTES(2), KIND(4))                             \
    TWO(cudaMemcpyToSymbolAsync, , 47, _ptsz, 231, COPY, BYTES(2), KIND(4))                        \
    TWO(cudaMemcpyFromSymbol, , 40, _ptds, 224, COPY, BYTES(2), KIND(4))                           \
    TWO(cudaMemcpyFromSymbolAsync, , 48, _ptsz, 232, COPY, BYTES(2), KIND(4))                      \
    TWO(cudaMemcpyToArray, , 33, _ptds, 217, COPY, BYTES(4), KIND(5))                              \
    TWO(cudaMemcpyToArrayAsync, , 42, _ptsz, 226, COPY, BYTES(4), KIND(5))                         \
    TWO(cudaMemcpyFromArray, , 35, _ptds, 219, COPY, BYTES(4), KIND(5))                            \
    TWO(cudaMemcpyFromArrayAsync, , 43, _ptsz, 227, COPY, BYTES(4), KIND(5))                       \
    TWO(cudaMemcpyArrayToArray, , 37, _ptds, 221, COPY, BYTES(6), KIND(7))                         \
    TWO(cudaMemcpy2DToArray, , 34, _ptds, 218, COPY, AREA(5), KIND(7))                             \
    TWO(cudaMemcpy2DToArrayAsync, , 45, _ptsz, 229, COPY, AREA(5), KIND(7))                        \
    TWO(cudaMemcpy2DFromArray, , 36, _ptds, 220, COPY, AREA(5), KIND(7))                           \
    TWO(cudaMemcpy2DFromArrayAsync, , 46, _ptsz, 230, COPY, AREA(5), KIND(7))                      \
    TWO(cudaMemcpy2DArrayToArray, , 38, _ptds, 222, COPY, AREA(6), KIND(8))                        \
    ONE(cudaMemcpyPeer, , 160, COPY, BYTES(4), ALWAYS(PEER))                                       \
    ONE(cudaMemcpyPeerAsync, , 161, COPY, BYTES(4), ALWAYS(PEER))                                  \
    TWO(cudaMemcpy3DPeer, , 162, _ptds, 249, COPY, DESCRIBED(RUNTIME_PEER), ALWAYS(PEER))          \
    TWO(cudaMemcpy3DPeerAsync, , 163, _ptsz, 250, COPY, DESCRIBED(RUNTIME_PEER), ALWAYS(PEER))     \
    TWO(cudaMemcpyBatchAsync, , 482, _ptsz, 483, COPY, BATCH(2), NONE)                             \
    IDS(cudaMemcpyBatchAsync, _v13, 509, 510, COPY, BATCH(2), NONE)                                \
    TWO(cudaMemcpy3DBatchAsync, , 484, _ptsz, 485, COPY, UNTOLD, NONE)                             \
    IDS(cudaMemcpy3DBatchAsync, _v13, 511, 512, COPY, UNTOLD, NONE)                                \
    TWO(cudaMemcpyWithAttributesAsync, , 554, _ptsz, 555, COPY, BYTES(2), NONE)                    \
    TWO(cudaMemcpy3DWithAttributesAsync, , 556, _ptsz, 557, COPY, UNTOLD, NONE)                    \
    TWO(cudaMemset, , 49, _ptds, 233, SET, BYTES(2), NONE)                                         \
    TWO(cudaMemsetAsync, , 51, _ptsz, 235, SET, BYTES(2), NONE)                                    \
    TWO(cudaMemset2D, , 50, _ptds, 234, SET, AREA(3), NONE)                                        \
    TWO(cudaMemset2DAsync, , 52, _ptsz, 236, SET, AREA(3), NONE)                                   \
    TWO(cudaMemset3D, , 142, _ptds, 243, SET, EXTENT(5), NONE)                                     \
    TWO(cudaMemset3DAsync, , 143, _ptsz, 244, SET, EXTENT(5), NONE)                                \
    TWO(cudaLaunchKernel, , 211, _ptsz, 214, LAUNCH, NOTHING, NONE)                                \
    TWO(__cudaLaunchKernel, , 505, _ptsz, 506, LAUNCH, NOTHING, NONE)                              \
    TWO(cudaLaunchKernelExC, , 430, _ptsz, 431, LAUNCH, NOTHING, NONE)                             \
    TWO(cudaLaunchCooperativeKernel, , 269, _ptsz, 270, LAUNCH, NOTHING, NONE)                     \
    ONE(cudaLaunchCooperativeKernelMultiDevice, , 272, LAUNCH, NOTHING, NONE)                      \
    TWO(cudaLaunchHostFunc, , 284, _ptsz, 285, OTHER, NOTHING, NONE)                               \
    TWO(cudaLaunchHostFunc, _v2, 550, _ptsz, 551, OTHER, NOTHING, NONE)                            \
    TWO(cudaStreamBeginCapture, , 315, _ptsz, 316, BEGIN_GRAPH, NOTHING, NONE)                     \
    TWO(cudaStreamBeginCaptureToGraph, , 452, _ptsz, 453, BEGIN_GRAPH, NOTHING, NONE)              \
    TWO(cudaStreamEndCapture, , 319, _ptsz, 320, END_GRAPH, NOTHING, NONE)                         \
    ONE(cudaGraphConditionalHandleCreate, , 454, ADD_CONDITION, NOTHING, NONE)                     \
    ONE(cudaGraphConditionalHandleCreate, _v2, 535, ADD_CONDITION, NOTHING, NONE)                  \
    ONE(cudaGraphInstantiate, , 443, INSTANTIATE, NOTHING, NONE)                                   \
    ONE(cudaGraphInstantiateWithFlags, , 418, INSTANTIATE, NOTHING, NONE)                          \
    TWO(cudaGraphInstantiateWithParams, , 436, _ptsz, 437, INSTANTIATE_WITH_PARAMETERS, NOTHING,   \
        NONE)                                                                                      \
    TWO(cudaGraphUpload, , 348, _ptsz, 349, OTHER, NOTHING, NONE)                                  \
    TWO(cudaGraphLaunch, , 311, _ptsz, 312, GRAPH_LAUNCH, NOTHING, NONE)                           \
    ONE(cudaDeviceSynchronize, , 165, SYNCHRONISE, NOTHING, NONE)                                  \
    ONE(cudaThreadSynchronize, , 126, SYNCHRONISE, NOTHING, NONE)                                  \
    TWO(cudaStreamSynchronize, , 131, _ptsz, 239, SYNCHRONISE, NOTHING, NONE)                      \
    ONE(cudaEventSynchronize, , 137, SYNCHRONISE, NOTHING, NONE)                                   \
    ONE(cudaExecutionCtxSynchronize, , 534, SYNCHRONISE, NOTHING, NONE)                            \
    TWO(cudaStreamQuery, , 132, _ptsz, 240, QUERY, NOTHING, NONE)                                  \
    ONE(cudaEventQuery, , 138, QUERY, NOTHING, NONE)                                               \
    TWO(cudaStreamWaitEvent, , 147, _ptsz, 247, OTHER, NOTHING, NONE)                              \
    ONE(cudaSetDevice, , 16, CHOOSE_CONTEXT, NOTHING, NONE)                                        \
    ONE(cudaInitDevice, , 444, CHOOSE_CONTEXT, NOTHING, NONE)                                      \
    ONE(cudaGreenCtxCreate, , 526, START_UP, NOTHING, NONE)                                        \
    ONE(cudaLibraryLoadData, , 470, START_UP, NOTHING, NONE)                                       \
    ONE(cudaLibraryLoadFromFile, , 471, START_UP, NOTHING, NONE)                                   \
    ONE(cudaProfilerStart, , 171, START_CAPTURE, NOTHING, NONE)                                    \
    ONE(cudaProfilerStop, , 172, STOP_CAPTURE, NOTHING, NONE)                                      \
    ONE(cudaDeviceReset, , 164, RESET, NOTHING, NONE)

#define CUDA_DRIVER_CALLS(ONE, TWO)                                                                \
    ONE(cuMemAlloc, _v2, 243, ALLOCATE, BYTES(1), NONE)                                            \
    ONE(cuMemAllocPitch, _v2, 244, ALLOCATE, AREA(2), NONE)                                        \
    ONE(cuMemAllocHost, _v2, 294, ALLOCATE_PINNED, BYTES(1), NONE)                                 \
    ONE(cuMemHostAlloc, , 39, ALLOCATE_PINNED, BYTES(1), NONE)                                     \
    ONE(cuMemHostRegister, _v2, 379, PIN, BYTES(1), NONE)                                          \
    ONE(cuMemCreate, , 549, CREATE_HANDLE, BYTES(1), NONE)                                         \
    ONE(cuArrayCreate, _v2, 272, ALLOCATE, DESCRIBED(DRIVER_ARRAY), NONE)                          \
    ONE(cuArray3DCreate, _v2, 274, ALLOCATE, DESCRIBED(DRIVER_ARRAY_3D), NONE)                     \
    ONE(cuMipmappedArrayCreate, , 347, ALLOCATE, DESCRIBED(DRIVER_MIPMAP), NONE)                   \
    TWO(cuMemAllocAsync, , 598, _ptsz, 599, ALLOCATE_LASTING, BYTES(1), NONE)                      \
    TWO(cuMemAllocFromPoolAsync, , 611, _ptsz, 612, ALLOCATE_FROM_POOL, BYTES(1), NONE)            \
    ONE(cuMemPoolCreate, , 607, CREATE_POOL, NOTHING, NONE)                                        \
    ONE(cuMemGetDefaultMemPool, , 801, GET_POOL, NOTHING, NONE)                                    \
    ONE(cuMemGetMemPool, , 802, GET_POOL, NOTHING, NONE)                                           \
    ONE(cuMemFree, _v2, 245, FREE, NOTHING, NONE)                                                  \
    ONE(cuMemFreeHost, , 38, FREE, NOTHING, NONE)                                                  \
    ONE(cuMemHostUnregister, , 302, FREE, NOTHING, NONE)                                           \
    ONE(cuMemMap, , 551, MAP, BYTES(1), NONE)                                                      \
    ONE(cuMemUnmap, , 552, UNMAP, BYTES(1), NONE)                                                  \
    TWO(cuMemMapArrayAsync, , 584, _ptsz, 585, OTHER, NOTHING, NONE)                               \
    ONE(cuMemRetainAllocationHandle, , 565, RETAIN_HANDLE, NOTHING, NONE)                          \
    ONE(cuMemRelease, , 550, FREE, NOTHING, NONE)                                                  \
    ONE(cuArrayDestroy, , 89, FREE, NOTHING, NONE)                                                 \
    ONE(cuMipmappedArrayDestroy, , 349, FREE, NOTHING, NONE)                                       \
    TWO(cuMemFreeAsync, , 600, _ptsz, 601, FREE, NOTHING, NONE)                                    \
    ONE(cuMemAllocManaged, , 371, ALLOCATE_MANAGED, BYTES(1), NONE)                                \
    TWO(cuStreamAttachMemAsync, , 377, _ptsz, 438, MANAGED, BYTES(2), NONE)                        \
    TWO(cuMemPrefetchAsync, , 467, _ptsz, 468, MANAGED, BYTES(1), NONE)                            \
    TWO(cuMemPrefetchAsync, _v2, 716, _ptsz, 717, MANAGED, BYTES(1), NONE)                         \
    ONE(cuMemAdvise, , 457, MANAGED, BYTES(1), NONE)                                               \
    ONE(cuMemAdvise, _v2, 715, MANAGED, BYTES(1), NONE)                                            \
    TWO(cuMemPrefetchBatchAsync, , 784, _ptsz, 785, MANAGED, BATCH(1), NONE)                       \
    TWO(cuMemDiscardBatchAsync, , 789, _ptsz, 790, MANAGED, BATCH(1), NONE)                        \
    TWO(cuMemDiscardAndPrefetchBatchAsync, , 791, _ptsz, 792, MANAGED, BATCH(1), NONE)             \
    TWO(cuMemcpy, , 305, _ptds, 408, COPY, BYTES(2), NONE)                                         \
    TWO(cuMemcpyAsync, , 306, _ptsz, 418, COPY, BYTES(2), NONE)                                    \
    TWO(cuMemcpyHtoD, _v2, 276, _ptds, 397, COPY, BYTES(2), ALWAYS(H2D))                           \
    TWO(cuMemcpyHtoDAsync, _v2, 277, _ptsz, 421, COPY, BYTES(2), ALWAYS(H2D))                      \
    TWO(cuMemcpyDtoH, _v2, 278, _ptds, 398, COPY, BYTES(2), ALWAYS(D2H))                           \
    TWO(cuMemcpyDtoHAsync, _v2, 279, _ptsz, 422, COPY, BYTES(2), ALWAYS(D2H))                      \
    TWO(cuMemcpyDtoD, _v2, 280, _ptds, 399, COPY, BYTES(2), ALWAYS(D2D))                           \
    TWO(cuMemcpyDtoDAsync, _v2, 281, _ptsz, 423, COPY, BYTES(2), ALWAYS(D2D))                      \
    TWO(cuMemcpyHtoA, _v2, 292, _ptds, 402, COPY, BYTES(3), ALWAYS(H2D))                           \
    TWO(cuMemcpyHtoAAsync, _v2, 293, _ptsz, 419, COPY, BYTES(3), ALWAYS(H2D))                      \
    TWO(cuMemcpyAtoH, _v2, 282, _ptds, 403, COPY, BYTES(3), ALWAYS(D2H))                           \
    TWO(cuMemcpyAtoHAsync, _v2, 283, _ptsz, 420, COPY, BYTES(3), ALWAYS(D2H))                      \
    TWO(cuMemcpyAtoD, _v2, 284, _ptds, 401, COPY, BYTES(3), ALWAYS(D2D))                           \
    TWO(cuMemcpyDtoA, _v2, 285, _ptds, 400, COPY, BYTES(3), ALWAYS(D2D))                           \
    TWO(cuMemcpyAtoA, _v2, 286, _ptds, 404, COPY, BYTES(4), ALWAYS(D2D))                           \
    TWO(cuMemcpy2D, _v2, 287, _ptds, 405, COPY, DESCRIBED(DRIVER_2D), NONE)                        \
    TWO(cuMemcpy2DUnaligned, _v2, 288, _ptds, 406, COPY, DESCRIBED(DRIVER_2D), NONE)               \
    TWO(cuMemcpy2DAsync, _v2, 289, _ptsz, 424, COPY, DESCRIBED(DRIVER_2D), NONE)                   \
    TWO(cuMemcpy3D, _v2, 290, _ptds, 407, COPY, DESCRIBED(DRIVER_3D), NONE)                        \
    TWO(cuMemcpy3DAsync, _v2, 291, _ptsz, 425, COPY, DESCRIBED(DRIVER_3D), NONE)                   \
    TWO(cuMemcpyPeer, , 318, _ptds, 409, COPY, BYTES(4), ALWAYS(PEER))                             \
    TWO(cuMemcpyPeerAsync, , 319, _ptsz, 426, COPY, BYTES(4), ALWAYS(PEER))                        \
    TWO(cuMemcpy3DPeer, , 320, _ptds, 410, COPY, DESCRIBED(DRIVER_PEER), ALWAYS(PEER))             \
    TWO(cuMemcpy3DPeerAsync, , 321, _ptsz, 427, COPY, DESCRIBED(DRIVER_PEER), ALWAYS(PEER))        \
    TWO(cuMemcpyBatchAsync, , 776, _ptsz, 777, COPY, BATCH(2), NONE)                               \
    TWO(cuMemcpyBatchAsync, _v2, 796, _ptsz, 797, COPY, BATCH(2), NONE)                            \
    TWO(cuMemcpy3DBatchAsync, , 778, _ptsz, 779, COPY, UNTOLD, NONE)                               \
    TWO(cuMemcpy3DBatchAsync, _v2, 798, _ptsz, 799, COPY, UNTOLD, NONE)                            \
    TWO(cuMemcpyWithAttributesAsync, , 837, _ptsz, 838, COPY, BYTES(2), NONE)                      \
    TWO(cuMemcpy3DWithAttributesAsync, , 839, _ptsz, 840, COPY, UNTOLD, NONE)                      \
    TWO(cuMemBatchDecompressAsync, , 761, _ptsz, 762, DECOMPRESS, UNTOLD, NONE)                    \
    TWO(cuMemsetD8, _v2, 249, _ptds, 411, SET, ELEMENTS(2, 1, 1), NONE)                            \
    TWO(cuMemsetD16, _v2, 250, _ptds, 412, SET, ELEMENTS(2, 1, 2), NONE)                           \
    TWO(cuMemsetD32, _v2, 251, _ptds, 413, SET, ELEMENTS(2, 1, 4), NONE)                           \
    TWO(cuMemsetD8Async, , 216, _ptsz, 428, SET, ELEMENTS(2, 1, 1), NONE)                          \
    TWO(cuMemsetD16Async, , 218, _ptsz, 429, SET, ELEMENTS(2, 1, 2), NONE)                         \
    TWO(cuMemsetD32Async, , 220, _ptsz, 430, SET, ELEMENTS(2, 1, 4), NONE)                         \
    TWO(cuMemsetD2D8, _v2, 252, _ptds, 414, SET, ELEMENTS(3, 2, 1), NONE)                          \
    TWO(cuMemsetD2D16, _v2, 253, _ptds, 415, SET, ELEMENTS(3, 2, 2), NONE)                         \
    TWO(cuMemsetD2D32, _v2, 254, _ptds, 416, SET, ELEMENTS(3, 2, 4), NONE)                         \
    TWO(cuMemsetD2D8Async, , 222, _ptsz, 431, SET, ELEMENTS(3, 2, 1), NONE)                        \
    TWO(cuMemsetD2D16Async, , 224, _ptsz, 432, SET, ELEMENTS(3, 2, 2), NONE)                       \
    TWO(cuMemsetD2D32Async, , 226, _ptsz, 433, SET, ELEMENTS(3, 2, 4), NONE)                       \
    TWO(cuLaunchKernel, , 307, _ptsz, 442, LAUNCH, NOTHING, NONE)                                  \
    TWO(cuLaunchKernelEx, , 652, _ptsz, 653, LAUNCH, NOTHING, NONE)                                \
    TWO(cuLaunchCooperativeKernel, , 477, _ptsz, 478, LAUNCH, NOTHING, NONE)                       \
    ONE(cuLaunchCooperativeKernelMultiDevice, , 480, LAUNCH, NOTHING, NONE)                        \
    ONE(cuLaunch, , 115, LAUNCH, NOTHING, NONE)                                                    \
    ONE(cuLaunchGrid, , 116, LAUNCH, NOTHING, NONE)                                                \
    ONE(cuLaunchGridAsync, , 117, LAUNCH, NOTHING, NONE)                                           \
    TWO(cuLaunchHostFunc, , 527, _ptsz, 528, OTHER, NOTHING, NONE)                                 \
    TWO(cuLaunchHostFunc, _v2, 831, _ptsz, 832, OTHER, NOTHING, NONE)                              \
    TWO(cuStreamBeginCapture, _v2, 539, _ptsz, 540, BEGIN_GRAPH, NOTHING, NONE)                    \
    TWO(cuStreamBeginCaptureToGraph, , 720, _ptsz, 721, BEGIN_GRAPH, NOTHING, NONE)                \
    TWO(cuStreamEndCapture, , 497, _ptsz, 498, END_GRAPH, NOTHING, NONE)                           \
    ONE(cuGraphConditionalHandleCreate, , 722, ADD_CONDITION, NOTHING, NONE)                       \
    ONE(cuGraphInstantiate, _v2, 578, OTHER, NOTHING, NONE)                                        \
    ONE(cuGraphInstantiateWithFlags, , 643, INSTANTIATE, NOTHING, NONE)                            \
    TWO(cuGraphInstantiateWithParams, , 656, _ptsz, 657, INSTANTIATE_WITH_PARAMETERS, NOTHING,     \
        NONE)                                                                                      \
    TWO(cuGraphUpload, , 580, _ptsz, 581, OTHER, NOTHING, NONE)                                    \
    TWO(cuGraphLaunch, , 514, _ptsz, 515, GRAPH_LAUNCH, NOTHING, NONE)                             \
    ONE(cuDevicePrimaryCtxRetain, , 386, CHOOSE_CONTEXT, NOTHING, NONE)                            \
    ONE(cuCtxCreate, _v2, 235, START_UP, NOTHING, NONE)                                            \
    ONE(cuCtxCreate, _v3, 645, START_UP, NOTHING, NONE)                                            \
    ONE(cuCtxCreate, _v4, 757, START_UP, NOTHING, NONE)                                            \
    ONE(cuGreenCtxCreate, , 743, START_UP, NOTHING, NONE)                                          \
    ONE(cuModuleLoad, , 18, START_UP, NOTHING, NONE)                                               \
    ONE(cuModuleLoadData, , 19, START_UP, NOTHING, NONE)                                           \
    ONE(cuModuleLoadDataEx, , 20, START_UP, NOTHING, NONE)                                         \
    ONE(cuModuleLoadFatBinary, , 21, START_UP, NOTHING, NONE)                                      \
    ONE(cuLibraryLoadData, , 678, START_UP, NOTHING, NONE)                                         \
    ONE(cuLibraryLoadFromFile, , 679, START_UP, NOTHING, NONE)                                     \
    ONE(cuLinkAddData, _v2, 382, START_UP, NOTHING, NONE)                                          \
    ONE(cuLinkAddFile, _v2, 383, START_UP, NOTHING, NONE)                                          \
    ONE(cuLinkComplete, , 365, START_UP, NOTHING, NONE)                                            \
    ONE(cuProfilerStart, , 308, START_CAPTURE, NOTHING, NONE)                                      \
    ONE(cuProfilerStop, , 309, STOP_CAPTURE, NOTHING, NONE)                                        \
    ONE(cuCtxSynchronize, , 17, SYNCHRONISE, NOTHING, NONE)                                        \
    ONE(cuCtxSynchronize, _v2, 800, SYNCHRONISE, NOTHING, NONE)                                    \
    TWO(cuStreamSynchronize, , 126, _ptsz, 440, SYNCHRONISE, NOTHING, NONE)                        \
    TWO(cuStreamQuery, , 125, _ptsz, 439, QUERY, NOTHING, NONE)                                    \
    ONE(cuEventQuery, , 120, QUERY, NOTHING, NONE)                                                 \
    TWO(cuStreamWaitEvent, , 295, _ptsz, 436, OTHER, NOTHING, NONE)                                \
    ONE(cuEventSynchronize, , 121, SYNCHRONISE, NOTHING, NONE)

#endif
