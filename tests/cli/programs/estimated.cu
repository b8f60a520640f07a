// Kernels that do the same work in different ways, for the time model.
enum { LOADS = 8, ROW = 16384, ROWS = 160 };
enum Manner { PLAIN, GUARDED, CHAINED };

template <Manner MANNER> __global__ void gather(const int *in, int *out, int count) {
    int sum = 0;
#pragma unroll
    for (int turn = 0; turn < LOADS; turn++) {
        int i = turn * 32 + threadIdx.x + (MANNER == CHAINED ? sum : 0);
        if (MANNER == PLAIN || i < count)
            sum += in[i];
    }
    out[threadIdx.x] = sum;
}

// One block has 20 times the work of each other.
template <int HEAVY> __global__ void uneven(int *out, int turns) {
    unsigned value = threadIdx.x;
    for (int turn = 0; turn < turns * (blockIdx.x == HEAVY ? 20 : 1); turn++)
        value = value * value + 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

template <int COLUMNS> __global__ void read_twice(const int *in, int *out, int passes) {
    int sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        for (int i = threadIdx.x; i < COLUMNS; i += blockDim.x)
            sum += in[blockIdx.x * COLUMNS + i];
        __syncthreads();
    }
    if (sum)
        *out = sum;
}

int main() {
    int *in, *out;
    cudaMalloc(&in, ROWS * ROW * sizeof *in);
    cudaMalloc(&out, ROWS * ROW * sizeof *out);
    cudaMemset(in, 0, ROWS * ROW * sizeof *in);
    gather<PLAIN><<<1, 32>>>(in, out, ROW);
    gather<GUARDED><<<1, 32>>>(in, out, ROW);
    gather<CHAINED><<<1, 32>>>(in, out, ROW);
    uneven<0><<<800, 128>>>(out, 100);
    uneven<799><<<800, 128>>>(out, 100);
    read_twice<ROW><<<ROWS, 256>>>(in, out, 2);
    read_twice<ROW / 8><<<ROWS, 256>>>(in, out, 2);
    return cudaDeviceSynchronize();
}
