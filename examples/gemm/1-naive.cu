// A thread for each element of c. Neighbouring lanes take neighbouring rows, so a warp's load from a touches
// 32 sectors and uses 4 bytes of each.
#include "problem.cuh"

constexpr int SIDE = 32;

__global__ void multiply(Matrix a, Matrix b, Matrix c) {
    int row = blockIdx.x * SIDE + threadIdx.x;
    int column = blockIdx.y * SIDE + threadIdx.y;
    if (!c.has(row, column))
        return;
    float sum = 0;
    for (int k = 0; k < a.columns; k++)
        sum += a.at(row, k) * b.at(k, column);
    c.at(row, column) = sum;
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.rows, SIDE), divide_up(c.columns, SIDE));
    multiply<<<blocks, dim3(SIDE, SIDE)>>>(a, b, c);
}
