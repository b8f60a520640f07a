// Kernels of any size, which show how costs grow. The data never visits the host.
//
//     growth threads|data|scattered COUNT
//
// prints the seconds that the kernels took, and the MB of device memory.
#include "require.cuh"

#include <chrono>
#include <string.h>

constexpr int BLOCK = 256, FIXED_BLOCKS = 256;
// A prime, so that its multiples visit each element of any smaller array once.
constexpr size_t SCATTER = 2654435761;

__global__ void fill(int *data, int count) {
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK)
        data[i] = 1;
}

__global__ void copy(const int *in, int *out, int count, size_t step) {
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK)
        out[i * step % count] = in[i];
}

__global__ void add_up(const int *data, int count, int *total) {
    __shared__ int sums[BLOCK];
    int sum = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK)
        sum += data[i];
    sums[threadIdx.x] = sum;
    for (int half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

double time_kernels(const char *form, int count) {
    int blocks = strcmp(form, "data") ? (count + BLOCK - 1) / BLOCK : FIXED_BLOCKS;
    int *in, *out, *total, sum = 0;
    require(cudaMalloc(&in, count * sizeof(int)), "allocating");
    require(cudaMalloc(&out, count * sizeof(int)), "allocating");
    require(cudaMalloc(&total, sizeof sum), "allocating");
    require(cudaMemset(total, 0, sizeof sum), "clearing");
    auto start = std::chrono::steady_clock::now();
    fill<<<blocks, BLOCK>>>(in, count);
    copy<<<blocks, BLOCK>>>(in, out, count, strcmp(form, "scattered") ? 1 : SCATTER);
    add_up<<<blocks, BLOCK>>>(out, count, total);
    require(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost), "running the kernels");
    std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    for (int *buffer : {in, out, total})
        require(cudaFree(buffer), "freeing");
    if (sum != count) {
        fprintf(stderr, "the sum is %d, and should be %d\n", sum, count);
        exit(1);
    }
    return elapsed.count();
}

int main(int argument_count, char **arguments) {
    int count = argument_count == 3 ? (int)strtol(arguments[2], nullptr, 10) : 0;
    if (count <= 0) {
        fprintf(stderr, "usage: %s threads|data|scattered COUNT\n", arguments[0]);
        return 1;
    }
    time_kernels(arguments[1], BLOCK); // compiles them
    printf("%g %g\n", time_kernels(arguments[1], count), 2.0 * count * sizeof(int) / (1 << 20));
}
