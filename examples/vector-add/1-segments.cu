// Each thread adds a segment of its own, as the threads of a CPU would. But a warp loads for 32 lanes at
// once, and here they are 128 bytes apart: it fetches 32 sectors of 32 bytes, and uses four bytes of each.
#include "problem.cuh"

constexpr int SEGMENT = 32;

__global__ void add(const float *a, const float *b, float *c, int n) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * SEGMENT;
    for (int i = first; i < min(first + SEGMENT, n); i++)
        c[i] = a[i] + b[i];
}

void launch(const float *a, const float *b, float *c, int n) {
    add<<<divide_up(n, 256 * SEGMENT), 256>>>(a, b, c, n);
}
