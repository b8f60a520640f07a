// A thread first adds up many elements in a register, which is the cheapest way to add. Its loads do not wait
// for each other, so many are on their way at once. The shuffles and the atomic hardly count any more.
#include "problem.cuh"
#include "shuffles.cuh"

constexpr int EACH = 16;

__global__ void add_up(const float *x, float *sum, int n) {
    int first = blockIdx.x * THREADS * EACH + threadIdx.x;
    float value = 0;
#pragma unroll
    for (int turn = 0; turn < EACH; turn++) {
        int i = first + turn * THREADS;
        value += i < n ? x[i] : 0;
    }
    add_block_to(sum, value);
}

void launch(const float *x, float *sum, int n) {
    add_up<<<divide_up(n, THREADS * EACH), THREADS>>>(x, sum, n);
}
