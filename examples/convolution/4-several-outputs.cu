// A thread computes a column of outputs. A pixel that it has read from the tile serves up to 7 of them from a
// register, so far fewer shared loads feed the same products.
#include "problem.cuh"

constexpr int WIDTH = 128, HEIGHT = 32;

__global__ void convolve(Image in, Image out) {
    __shared__ float tile[HEIGHT + 2 * RADIUS][WIDTH + 2 * RADIUS];
    int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    for (int x = threadIdx.x; x < WIDTH + 2 * RADIUS; x += WIDTH)
#pragma unroll
        for (int y = 0; y < HEIGHT + 2 * RADIUS; y++)
            tile[y][x] = in.get(left + x - RADIUS, top + y - RADIUS);
    __syncthreads();

    // Only when the loops are unrolled can `sums` live in registers, and the compiler see the repeated loads.
    int x = threadIdx.x;
    float sums[HEIGHT] = {};
#pragma unroll
    for (int y = 0; y < HEIGHT; y++)
#pragma unroll
        for (int tap = 0; tap < SIDE * SIDE; tap++)
            sums[y] += constant_weights[tap / SIDE][tap % SIDE] * tile[y + tap / SIDE][x + tap % SIDE];
#pragma unroll
    for (int y = 0; y < HEIGHT; y++)
        out.set(left + x, top + y, sums[y]);
}

void launch(Image in, Image out, const float *) {
    convolve<<<dim3(divide_up(in.width, WIDTH), divide_up(in.height, HEIGHT)), WIDTH>>>(in, out);
}
