// Buggy on purpose: 128 threads write to an array of 100 elements.
#include <stdio.h>

__global__ void square(int *squares) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    squares[index] = index * index;
}

int main() {
    int on_host[100], *on_device;
    cudaMalloc(&on_device, sizeof on_host);
    square<<<2, 64>>>(on_device);
    cudaError_t status = cudaMemcpy(on_host, on_device, sizeof on_host, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    if (status != cudaSuccess)
        return printf("failed: %s\n", cudaGetErrorString(status)), 1;
    printf("99 squared is %d\n", on_host[99]);
}
