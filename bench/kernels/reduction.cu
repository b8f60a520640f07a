// Kernels whose threads combine their values: sums, prefix sums and counts.
#include "constants.h"
#include "warp.cuh"

extern "C" __global__ void reduce_tree(const float *in, float *block_sums, int n) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int distance = blockDim.x / 2; distance > 0; distance /= 2) {
        if (t < distance)
            partial[t] += partial[t + distance];
        __syncthreads();
    }
    if (t == 0)
        block_sums[blockIdx.x] = partial[0];
}

extern "C" __global__ void reduce_shuffle(const int *in, int *total, int n) {
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(total, sum);
}

// Inclusive sums within each block, by doubling the distance.
extern "C" __global__ void scan(const int *in, int *out, int n) {
    __shared__ int sums[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    if (i < n)
        out[i] = sums[t];
}

extern "C" __global__ void histogram(const unsigned char *in, int *counts, int n) {
    __shared__ int block_counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        block_counts[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&block_counts[in[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&counts[bin], block_counts[bin]);
}

__device__ int warp_scan(int value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        int earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % WARP >= distance)
            value += earlier;
    }
    return value;
}

// The same sums as `scan`: within each warp, and then of the warps' totals by the first warp.
extern "C" __global__ void scan_shuffle(const int *in, int *out, int n) {
    __shared__ int totals[WARP];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int sum = warp_scan(i < n ? in[i] : 0);
    if (lane == WARP - 1)
        totals[warp] = sum;
    __syncthreads();
    if (warp == 0)
        totals[lane] = warp_scan(lane < blockDim.x / WARP ? totals[lane] : 0);
    __syncthreads();
    if (warp > 0)
        sum += totals[warp - 1];
    if (i < n)
        out[i] = sum;
}

// The values lie in [0, 1].
extern "C" __global__ void histogram_global(const float *in, int *counts, int n, int bins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[min((int)(in[i] * bins), bins - 1)], 1);
}
