// The ordinary product, which knows nothing of the triangle. Half of its multiply-adds have a zero in them.
#include "../gemm/double-buffer.cuh"
#include "problem.cuh"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    multiply_tile(a, b, c, {int(blockIdx.y) * SIDE, int(blockIdx.x) * SIDE}, a.columns);
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, THREADS>>>(a, b, c);
}
