// A lane loads 16 bytes at once. Memory answers after hundreds of cycles, and only many bytes on their way
// keep it busy. A float4 must be aligned to 16 bytes, as all memory from cudaMalloc is.
#include "problem.cuh"

__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        float4 x = reinterpret_cast<const float4 *>(a)[i];
        float4 y = reinterpret_cast<const float4 *>(b)[i];
        reinterpret_cast<float4 *>(c)[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
    }
    // Up to three elements are left over.
    int rest = n / 4 * 4 + i;
    if (rest < n)
        c[rest] = a[rest] + b[rest];
}

void launch(const float *a, const float *b, float *c, int n) {
    add<<<divide_up(n, 256 * 4), 256>>>(a, b, c, n);
}
