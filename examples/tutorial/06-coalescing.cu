// One warp reads 32 floats from global memory. The argument is the distance between them, in floats.
#include <stdio.h>
#include <stdlib.h>

__global__ void gather(const float *in, float *out, int stride) {
    out[threadIdx.x] = in[threadIdx.x * stride];
}

int main(int argc, char **argv) {
    int stride = argc > 1 ? atoi(argv[1]) : 1;
    if (stride < 0 || stride > 1024)
        return puts("The stride must be from 0 to 1024."), 2;
    float *in, *out;
    cudaMalloc(&in, 32 * 1024 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    cudaMemset(in, 0, 32 * 1024 * sizeof(float));
    gather<<<1, 32>>>(in, out, stride);
    cudaFree(in);
    return cudaFree(out) != cudaSuccess;
}
