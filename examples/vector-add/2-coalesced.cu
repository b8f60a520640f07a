// A thread for each element. Neighbouring lanes touch neighbouring floats, so a warp's load is four full
// sectors.
#include "problem.cuh"

__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void launch(const float *a, const float *b, float *c, int n) {
    add<<<divide_up(n, 256), 256>>>(a, b, c, n);
}
