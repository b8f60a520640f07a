// Buggy on purpose: one stream reads what another writes. With the argument `wait`, an event orders them.
#include <stdio.h>
#include <string.h>

__global__ void produce(int *value) {
    *value = 21;
}

__global__ void consume(const int *value, int *result) {
    *result = 2 * *value;
}

int main(int argc, char **argv) {
    int *value, *result;
    cudaMallocManaged(&value, sizeof(int));
    cudaMallocManaged(&result, sizeof(int));
    *value = 0;
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEvent_t produced;
    cudaEventCreate(&produced);

    produce<<<1, 1, 0, first>>>(value);
    if (argc > 1 && strcmp(argv[1], "wait") == 0) {
        cudaEventRecord(produced, first);
        cudaStreamWaitEvent(second, produced);
    }
    consume<<<1, 1, 0, second>>>(value, result);

    // Managed memory needs no copy, but the host must still wait for the kernels.
    cudaDeviceSynchronize();
    printf("result: %d\n", *result);
    cudaEventDestroy(produced);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaFree(value);
    return cudaFree(result) != cudaSuccess;
}
