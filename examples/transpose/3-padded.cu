// One unused float after each row of the tile shifts the next row by one bank. A column then lies in all 32
// banks, and a warp reads it in one pass.
#include "problem.cuh"

constexpr int TILE = 32, HEIGHT = 8;

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    __shared__ float tile[TILE][TILE + 1];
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
