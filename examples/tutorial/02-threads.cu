// Shares 100 elements among threads, and lets each warp say what it got. The argument is the block size.
#include <stdio.h>
#include <stdlib.h>

__global__ void report(int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    // A vote among the lanes of a warp: the result has one bit for each lane that says yes.
    unsigned busy = __ballot_sync(0xffffffff, index < count);
    if (lane == 0)
        printf("block %u, warp %d: starts at %d, busy lanes: %d\n", blockIdx.x, warp, index, __popc(busy));
}

int main(int argc, char **argv) {
    int count = 100, threads = argc > 1 ? atoi(argv[1]) : 48;
    if (threads < 1)
        return puts("The block size must be a number above 0."), 2;
    int blocks = (count - 1) / threads + 1;
    report<<<blocks, threads>>>(count);
    // The first call tells whether the launch was accepted, and the second how the kernel ended.
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        return printf("failed: %s\n", cudaGetErrorString(status)), 1;
}
