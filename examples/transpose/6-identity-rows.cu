// A block fills a row. Whatever the layout, threadIdx.x belongs to the index that moves fastest in memory:
// the column in a row-major matrix, and the row in a column-major one.
#include "problem-identity.cuh"

__global__ void fill(float *matrix, int n) {
    int row = blockIdx.x;
    for (int column = threadIdx.x; column < n; column += blockDim.x)
        matrix[row * n + column] = row == column ? 1 : 0;
}

void launch(float *matrix, int n) {
    fill<<<n, 256>>>(matrix, n);
}
