// A block copies its pixels into shared memory, with the halo of 3 pixels around them. Each is loaded and
// tested against the image's edges once, instead of 49 times.
#include "problem.cuh"

constexpr int WIDTH = 32, HEIGHT = 8;

__global__ void convolve(Image in, Image out) {
    __shared__ float tile[HEIGHT + 2 * RADIUS][WIDTH + 2 * RADIUS];
    int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    for (int y = threadIdx.y; y < HEIGHT + 2 * RADIUS; y += HEIGHT)
        for (int x = threadIdx.x; x < WIDTH + 2 * RADIUS; x += WIDTH)
            tile[y][x] = in.get(left + x - RADIUS, top + y - RADIUS);
    __syncthreads();

    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += constant_weights[j][i] * tile[y + j][x + i];
    out.set(left + x, top + y, sum);
}

void launch(Image in, Image out, const float *) {
    convolve<<<dim3(divide_up(in.width, WIDTH), divide_up(in.height, HEIGHT)), dim3(WIDTH, HEIGHT)>>>(in,
                                                                                                      out);
}
