// The whole grid steps through the vector, so its size no longer depends on n. The lanes stay neighbours,
// and a thread pays for its start once in many elements.
#include "problem.cuh"

__global__ void add(const float *a, const float *b, float *c, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        c[i] = a[i] + b[i];
}

void launch(const float *a, const float *b, float *c, int n) {
    add<<<divide_up(n, 256 * 8), 256>>>(a, b, c, n);
}
