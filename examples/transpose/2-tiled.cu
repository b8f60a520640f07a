// A block turns a tile in shared memory, so it both reads and writes global memory along rows. Now it is the
// tile that is read down a column, and all 32 floats of a column lie in the same bank.
#include "problem.cuh"

constexpr int TILE = 32, HEIGHT = 8;

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    __shared__ float tile[TILE][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
#pragma unroll
    for (int turn = 0; turn < TILE; turn += HEIGHT) {
        int y = turn + threadIdx.y;
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < TILE; turn += HEIGHT) {
        int y = turn + threadIdx.y;
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
    }
}

void launch(const float *in, float *out, int rows, int columns) {
    dim3 grid(divide_up(columns, TILE), divide_up(rows, TILE));
    transpose<<<grid, dim3(TILE, HEIGHT)>>>(in, out, rows, columns);
}
