// Half of the threads take each side of a branch. The kernels differ in which half, and in how long a side
// is.

__device__ float long_sides(bool is_odd, float value) {
    if (is_odd) {
#pragma unroll
        for (int turn = 0; turn < 500; turn++)
            value = value * 0.5f + 1;
    } else {
#pragma unroll
        for (int turn = 0; turn < 500; turn++)
            value = value * value + 0.25f;
    }
    return value;
}

__global__ void by_thread(float *out, float start) {
    out[threadIdx.x] = long_sides(threadIdx.x % 2, start);
}

__global__ void by_warp(float *out, float start) {
    out[threadIdx.x] = long_sides(threadIdx.x / 32 % 2, start);
}

__global__ void short_sides(float *out, float start) {
    if (threadIdx.x % 2)
        start = start * 0.5f + 1;
    else
        start = start * start + 0.25f;
    out[threadIdx.x] = start;
}

int main() {
    float *out;
    cudaMalloc(&out, 1024 * sizeof(float));
    by_thread<<<1, 1024>>>(out, 0);
    by_warp<<<1, 1024>>>(out, 0);
    short_sides<<<1, 1024>>>(out, 0);
    return cudaFree(out) != cudaSuccess;
}
