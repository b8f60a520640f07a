// A block computes two tiles: one from the bottom, where a's rows are long, and its mirror image from the
// top, where they are short. All blocks have the same work, so those that start together end together.
#include "../gemm/double-buffer.cuh"
#include "problem.cuh"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    int upper = blockIdx.y, lower = divide_up(c.rows, SIDE) - 1 - upper;
    // If the number of tile rows is odd, the middle one is its own mirror image.
    int turns = upper == lower ? 1 : 2;
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
        Place corner = {(turn ? upper : lower) * SIDE, int(blockIdx.x) * SIDE};
        multiply_tile(a, b, c, corner, min(corner.row + SIDE, a.columns));
        __syncthreads(); // The second tile uses the same shared memory.
    }
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, 2 * SIDE));
    multiply<<<blocks, THREADS>>>(a, b, c);
}
