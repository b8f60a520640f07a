// The lanes of a warp need neither shared memory nor barriers to add up their values: see shuffles.cuh. One
// barrier is left, between the warps.
#include "problem.cuh"
#include "shuffles.cuh"

__global__ void add_up(const float *x, float *sum, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    add_block_to(sum, i < n ? x[i] : 0);
}

void launch(const float *x, float *sum, int n) {
    add_up<<<divide_up(n, THREADS), THREADS>>>(x, sum, n);
}
