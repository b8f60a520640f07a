// Buggy on purpose: a barrier is missing, yet the answer may be right. Try drywarp check examples/race.cu

__global__ void reverse(int *data) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    data[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
    int *data;
    cudaMalloc(&data, 64 * sizeof(int));
    reverse<<<1, 64>>>(data);
    cudaDeviceSynchronize();
    cudaFree(data);
}
