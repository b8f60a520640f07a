/* NVTX's names for the objects of the driver API. */
#pragma GCC system_header
#if __has_include_next(<nvtx3/nvToolsExtCuda.h>)
#include_next <nvtx3/nvToolsExtCuda.h>
#elif !defined(DRYWARP_NVTX_DRIVER_H)
#define DRYWARP_NVTX_DRIVER_H

#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

__DRYWARP_NVTX_NAMING(nvtxNameCuDevice, CUdevice)
__DRYWARP_NVTX_NAMING(nvtxNameCuContext, CUcontext)
__DRYWARP_NVTX_NAMING(nvtxNameCuStream, CUstream)
__DRYWARP_NVTX_NAMING(nvtxNameCuEvent, CUevent)

#define nvtxNameCuDevice __DRYWARP_NVTX_TEXT(nvtxNameCuDevice)
#define nvtxNameCuContext __DRYWARP_NVTX_TEXT(nvtxNameCuContext)
#define nvtxNameCuStream __DRYWARP_NVTX_TEXT(nvtxNameCuStream)
#define nvtxNameCuEvent __DRYWARP_NVTX_TEXT(nvtxNameCuEvent)

#endif
