// A block stops at the diagonal, beyond which its rows of a hold only zeros. That nearly halves the work, but
// leaves it uneven: the blocks that start last have the most, and the card runs half empty while they finish.
#include "../gemm/double-buffer.cuh"
#include "problem.cuh"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    Place corner = {int(blockIdx.y) * SIDE, int(blockIdx.x) * SIDE};
    multiply_tile(a, b, c, corner, min(corner.row + SIDE, a.columns));
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, THREADS>>>(a, b, c);
}
