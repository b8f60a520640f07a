// Asks how many blocks of 128 threads fit on a multiprocessor, if each takes more and more shared memory.
#include <stdio.h>

__global__ void reverse(int *out) {
    // The launch gives this array its size.
    extern __shared__ int tile[];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

int main() {
    const int threads = 128, kilobytes[] = {1, 16, 48};
    int *out;
    cudaMalloc(&out, threads * sizeof(int));
    for (int size : kilobytes) {
        int blocks = 0, bytes = size * 1024;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, threads, bytes);
        printf("%d KB each, blocks: %d, warps: %d\n", size, blocks, blocks * threads / 32);
        reverse<<<1, threads, bytes>>>(out);
    }
    return cudaFree(out) != cudaSuccess;
}
