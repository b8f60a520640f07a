// A block fills a column, and its threads take the rows. That suits a column-major matrix, as Fortran and
// cuBLAS store it. This one is indexed as row-major, as in C, so each lane writes into a sector of its own.
#include "problem-identity.cuh"

__global__ void fill(float *matrix, int n) {
    int column = blockIdx.x;
    for (int row = threadIdx.x; row < n; row += blockDim.x)
        matrix[row * n + column] = row == column ? 1 : 0;
}

void launch(float *matrix, int n) {
    fill<<<n, 256>>>(matrix, n);
}
