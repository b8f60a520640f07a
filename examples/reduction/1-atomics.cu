// Every thread adds its element to the result. That is right, but the additions to one address take turns.
#include "problem.cuh"

__global__ void add_up(const float *x, float *sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(sum, x[i]);
}

void launch(const float *x, float *sum, int n) {
    add_up<<<divide_up(n, 256), 256>>>(x, sum, n);
}
