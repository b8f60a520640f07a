// A scheduler issues one instruction in a cycle, so every load takes the turn of a multiply-add. Here each
// load moves four floats, and a thread with 8 x 16 sums needs only 6 loads for 128 multiply-adds. The loads
// are in wide-tiles.cuh, since the next step uses them too.
#include "problem.cuh"
#include "wide-tiles.cuh"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ Tiles tiles;
    Place corner = {int(blockIdx.y) * SIDE, int(blockIdx.x) * SIDE};
    Sums sums;
    for (int start = 0; start < a.columns; start += DEPTH) {
        Share(a, b, corner, start).store(tiles);
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++)
            sums.add(Factors(tiles, k));
        __syncthreads();
    }
    sums.store(c, corner);
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, THREADS>>>(a, b, c);
}
