// One warp reads 32 floats from shared memory. The argument is the distance between them, in floats.
#include <stdio.h>
#include <stdlib.h>

__global__ void gather(float *out, int stride) {
    __shared__ float tile[32 * 64];
    for (int index = threadIdx.x; index < 32 * 64; index += 32)
        tile[index] = index;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x * stride];
}

int main(int argc, char **argv) {
    int stride = argc > 1 ? atoi(argv[1]) : 1;
    if (stride < 0 || stride > 64)
        return puts("The stride must be from 0 to 64."), 2;
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    gather<<<1, 32>>>(out, stride);
    return cudaFree(out) != cudaSuccess;
}
