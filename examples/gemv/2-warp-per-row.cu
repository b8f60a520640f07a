// A warp for each row. Its lanes read neighbouring floats, and add up their sums with shuffles. There are
// also 32 times as many threads.
#include "../reduction/shuffles.cuh"
#include "problem.cuh"

__global__ void multiply(const float *a, const float *x, float *y, int rows, int columns) {
    int row = blockIdx.x * WARPS + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int column = lane; column < columns; column += 32)
        sum += a[row * columns + column] * x[column];
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] = sum;
}

void launch(const float *a, const float *x, float *y, int rows, int columns) {
    multiply<<<divide_up(rows, WARPS), THREADS>>>(a, x, y, rows, columns);
}
