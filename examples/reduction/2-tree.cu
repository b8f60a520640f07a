// A block adds up its elements in shared memory, halving their number in each round, and makes one atomic
// addition. The threads that still work are the first ones, so whole warps fall idle and no banks conflict.
#include "problem.cuh"

constexpr int THREADS = 512;

__global__ void add_up(const float *x, float *sum, int n) {
    __shared__ float partial[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    partial[threadIdx.x] = i < n ? x[i] : 0;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(sum, partial[0]);
}

void launch(const float *x, float *sum, int n) {
    add_up<<<divide_up(n, THREADS), THREADS>>>(x, sum, n);
}
