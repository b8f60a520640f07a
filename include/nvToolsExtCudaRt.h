/* Where CUDA 12 also has this header. */
#include <nvtx3/nvToolsExtCudaRt.h>
