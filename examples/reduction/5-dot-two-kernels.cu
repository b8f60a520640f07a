// A dot product from parts that we have: one kernel multiplies, and the last step's adds up. Both are fast,
// but the products travel to memory and back.
#include "problem-dot.cuh"
#include "shuffles.cuh"

constexpr int EACH = 16;

__global__ void multiply(const float *x, const float *y, float *products, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        products[i] = x[i] * y[i];
}

__global__ void add_up(const float *products, float *sum, int n) {
    float value = 0;
#pragma unroll
    for (int turn = 0; turn < EACH; turn++) {
        int i = (blockIdx.x * EACH + turn) * THREADS + threadIdx.x;
        value += i < n ? products[i] : 0;
    }
    add_block_to(sum, value);
}

void launch(const float *x, const float *y, float *scratch, float *sum, int n) {
    multiply<<<divide_up(n, THREADS), THREADS>>>(x, y, scratch, n);
    add_up<<<divide_up(n, THREADS * EACH), THREADS>>>(scratch, sum, n);
}
