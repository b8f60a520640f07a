// One kernel multiplies and adds, and a product never leaves its register. That halves the traffic.
#include "problem-dot.cuh"
#include "shuffles.cuh"

constexpr int EACH = 16;

__global__ void dot(const float *x, const float *y, float *sum, int n) {
    float value = 0;
#pragma unroll
    for (int turn = 0; turn < EACH; turn++) {
        int i = (blockIdx.x * EACH + turn) * THREADS + threadIdx.x;
        value += i < n ? x[i] * y[i] : 0;
    }
    add_block_to(sum, value);
}

void launch(const float *x, const float *y, float *, float *sum, int n) {
    dot<<<divide_up(n, THREADS * EACH), THREADS>>>(x, y, sum, n);
}
