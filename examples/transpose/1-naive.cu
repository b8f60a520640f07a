// A thread for each element. A warp reads along a row and writes down a column, where its lanes are a whole
// row apart. Swapping the indices only moves the trouble from the stores to the loads.
#include "problem.cuh"

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && column < columns)
        out[column * rows + row] = in[row * columns + column];
}

void launch(const float *in, float *out, int rows, int columns) {
    transpose<<<dim3(divide_up(columns, 32), divide_up(rows, 8)), dim3(32, 8)>>>(in, out, rows, columns);
}
