// A thread for each element of y. The lanes of a warp read 32 different rows, and a matrix has too few rows
// to fill a large GPU with threads.
#include "problem.cuh"

__global__ void multiply(const float *a, const float *x, float *y, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int column = 0; column < columns; column++)
        sum += a[row * columns + column] * x[column];
    y[row] = sum;
}

void launch(const float *a, const float *x, float *y, int rows, int columns) {
    multiply<<<divide_up(rows, 128), 128>>>(a, x, y, rows, columns);
}
