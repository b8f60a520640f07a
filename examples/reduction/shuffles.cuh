// Sums over a warp and over a block, by shuffles. A shuffle reads another lane's register.
#pragma once

constexpr int THREADS = 512, WARPS = THREADS / 32;

// All 32 lanes must call it. Lane 0 gets the sum.
__device__ inline float warp_sum(float value) {
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_down_sync(0xffffffff, value, half);
    return value;
}

// All threads of the block must call it. The first warp adds up the sums of all warps.
__device__ inline void add_block_to(float *sum, float value) {
    __shared__ float partial[WARPS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0)
        partial[warp] = value;
    __syncthreads();
    if (warp == 0) {
        value = warp_sum(lane < WARPS ? partial[lane] : 0);
        if (lane == 0)
            atomicAdd(sum, value);
    }
}
