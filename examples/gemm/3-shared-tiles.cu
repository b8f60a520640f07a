// The threads of a block need the same rows of a and columns of b. They bring them into shared memory, a tile
// at a time, and each float that is loaded from global memory serves 32 threads.
#include "problem.cuh"

constexpr int SIDE = 32;

__global__ void multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ float a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * SIDE + y, column = blockIdx.x * SIDE + x;

    // A thread beyond the edge of c must stay, since it loads for the others.
    float sum = 0;
    for (int start = 0; start < a.columns; start += SIDE) {
        a_tile[y][x] = a.at_or_zero(row, start + x);
        b_tile[y][x] = b.at_or_zero(start + y, column);
        __syncthreads(); // The tiles are complete.
        for (int k = 0; k < SIDE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads(); // Nobody reads them any more.
    }
    if (c.has(row, column))
        c.at(row, column) = sum;
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, dim3(SIDE, SIDE)>>>(a, b, c);
}
