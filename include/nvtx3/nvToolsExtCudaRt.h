/* NVTX's names for the objects of the runtime API. */
#pragma GCC system_header
#if __has_include_next(<nvtx3/nvToolsExtCudaRt.h>)
#include_next <nvtx3/nvToolsExtCudaRt.h>
#elif !defined(DRYWARP_NVTX_RUNTIME_H)
#define DRYWARP_NVTX_RUNTIME_H

#include <driver_types.h>
#include <nvtx3/nvToolsExt.h>

__DRYWARP_NVTX_NAMING(nvtxNameCudaDevice, int)
__DRYWARP_NVTX_NAMING(nvtxNameCudaStream, cudaStream_t)
__DRYWARP_NVTX_NAMING(nvtxNameCudaEvent, cudaEvent_t)

#define nvtxNameCudaDevice __DRYWARP_NVTX_TEXT(nvtxNameCudaDevice)
#define nvtxNameCudaStream __DRYWARP_NVTX_TEXT(nvtxNameCudaStream)
#define nvtxNameCudaEvent __DRYWARP_NVTX_TEXT(nvtxNameCudaEvent)

#endif
