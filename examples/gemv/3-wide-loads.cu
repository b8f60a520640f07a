// A lane loads four floats at once, so a quarter of the requests keep more bytes on their way. A float4 must
// be aligned to 16 bytes, and all rows are only if their length is a multiple of four.
#include "../reduction/shuffles.cuh"
#include "problem.cuh"

__device__ float dot(float a, float x) {
    return a * x;
}

__device__ float dot(float4 a, float4 x) {
    return a.x * x.x + a.y * x.y + a.z * x.z + a.w * x.w;
}

template <class Piece>
__global__ void multiply(const Piece *a, const Piece *x, float *y, int rows, int pieces) {
    int row = blockIdx.x * WARPS + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int piece = lane; piece < pieces; piece += 32)
        sum += dot(a[row * pieces + piece], x[piece]);
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] = sum;
}

void launch(const float *a, const float *x, float *y, int rows, int columns) {
    int blocks = divide_up(rows, WARPS);
    if (columns % 4 == 0)
        multiply<<<blocks, THREADS>>>((const float4 *)a, (const float4 *)x, y, rows, columns / 4);
    else
        multiply<<<blocks, THREADS>>>(a, x, y, rows, columns);
}
