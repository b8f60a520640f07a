// Neighbouring lanes take neighbouring columns. Now a warp reads one float of a, which all its lanes share,
// and four full sectors of b.
#include "problem.cuh"

constexpr int SIDE = 32;

__global__ void multiply(Matrix a, Matrix b, Matrix c) {
    int row = blockIdx.y * SIDE + threadIdx.y;
    int column = blockIdx.x * SIDE + threadIdx.x;
    if (!c.has(row, column))
        return;
    float sum = 0;
    for (int k = 0; k < a.columns; k++)
        sum += a.at(row, k) * b.at(k, column);
    c.at(row, column) = sum;
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, dim3(SIDE, SIDE)>>>(a, b, c);
}
