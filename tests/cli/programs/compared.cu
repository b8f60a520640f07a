// compared-h100.json records this program's run on an H100.
#include <stdio.h>

__global__ void add_up(float *sums, unsigned *votes) {
    float value = 1.0f / float(threadIdx.x + 1);
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    unsigned vote = __ballot_sync(~0u, threadIdx.x % 3 == 0);
    if (threadIdx.x % 32 == 0) {
        sums[threadIdx.x / 32] = value;
        votes[threadIdx.x / 32] = vote;
    }
}

int main() {
    float *sums;
    unsigned *votes;
    cudaMallocManaged(&sums, 2 * sizeof(float));
    cudaMallocManaged(&votes, 2 * sizeof(unsigned));
    add_up<<<1, 64>>>(sums, votes);
    cudaDeviceSynchronize();
    for (int warp = 0; warp < 2; warp++)
        printf("warp %d: sum %.9g, votes %#x\n", warp, sums[warp], votes[warp]);
    add_up<<<1, 2048>>>(sums, votes);
    fprintf(stderr, "too many threads: %s\n", cudaGetErrorName(cudaGetLastError()));
    return 3;
}
