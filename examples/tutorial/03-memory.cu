// Every thread adds 1 to three counters, which lie in different memory spaces.
#include <stdio.h>

__constant__ int step = 1;

__global__ void count(int *in_global) {
    __shared__ int in_shared;
    int in_register = 0;
    // Shared memory starts with rubbish in it. __syncthreads() makes the block's threads wait for each other.
    if (threadIdx.x == 0)
        in_shared = 0;
    __syncthreads();

    in_register += step;
    atomicAdd(&in_shared, step);
    atomicAdd(in_global, step);

    __syncthreads();
    if (blockIdx.x == 0 && threadIdx.x == 0)
        printf("register: %d\nshared: %d\n", in_register, in_shared);
}

int main() {
    int total = 0, *in_global;
    cudaMalloc(&in_global, sizeof total);
    cudaMemcpy(in_global, &total, sizeof total, cudaMemcpyHostToDevice);
    count<<<4, 64>>>(in_global);
    // This copy waits for the kernel.
    cudaMemcpy(&total, in_global, sizeof total, cudaMemcpyDeviceToHost);
    printf("global: %d\n", total);
    return cudaFree(in_global) != cudaSuccess;
}
