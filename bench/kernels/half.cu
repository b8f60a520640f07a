// Element-wise layers of a network in half precision.
#include "constants.h"

#include <cuda_fp16.h>

// The arithmetic is in pairs of halves too. A row of `width` elements shares its gains with the others.
extern "C" __global__ void residual_half2(const __half2 *in, const __half2 *gains, const __half2 *residual,
                                          __half2 *out, int n, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2)
        out[i] = __hfma2(in[i], gains[i % (width / 2)], residual[i]);
}

// Halves are only stored: the arithmetic is in single precision.
extern "C" __global__ void gelu_half(const __half *in, __half *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = __half2float(in[i]);
    out[i] = __float2half(0.5f * x * (1 + tanhf(GELU_SCALE * (x + GELU_CUBIC * x * x * x))));
}
