// A load takes many cycles, but a warp waits only when it uses the value. So ask for the next tiles before
// multiplying the current ones, and likewise for the next factors. The tiles go into a second buffer, which
// nobody is reading, and that saves one of the two barriers. The loop is in double-buffer.cuh.
#include "double-buffer.cuh"
#include "problem.cuh"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    multiply_tile(a, b, c, {int(blockIdx.y) * SIDE, int(blockIdx.x) * SIDE}, a.columns);
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, THREADS>>>(a, b, c);
}
