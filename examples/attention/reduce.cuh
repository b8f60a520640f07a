// The largest and the sum of one value from each thread of a block, for all of its threads. The ladder in
// ../reduction explains how.
#pragma once

#include <cfloat>

template <class Combine> __device__ float reduce_warp(float value, Combine combine) {
    for (int distance = 16; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

// Each kind of Combine has its own `of_warps`, so a kernel can use each once without a further barrier.
template <class Combine> __device__ float reduce_block(float value, float neutral, Combine combine) {
    __shared__ float of_warps[32];
    unsigned lane = threadIdx.x % 32;
    value = reduce_warp(value, combine);
    if (lane == 0)
        of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    return reduce_warp(lane < blockDim.x / 32 ? of_warps[lane] : neutral, combine);
}

__device__ inline float largest_of_block(float value) {
    return reduce_block(value, -FLT_MAX, [](float a, float b) { return fmaxf(a, b); });
}

__device__ inline float sum_of_block(float value) {
    return reduce_block(value, 0, [](float a, float b) { return a + b; });
}
