// A thread for each pixel. Each of its 49 products loads a weight and a pixel from global memory.
#include "problem.cuh"

__global__ void convolve(Image in, Image out, const float *weights) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += weights[j * SIDE + i] * in.get(x + i - RADIUS, y + j - RADIUS);
    out.set(x, y, sum);
}

void launch(Image in, Image out, const float *weights) {
    convolve<<<dim3(divide_up(in.width, 32), divide_up(in.height, 8)), dim3(32, 8)>>>(in, out, weights);
}
