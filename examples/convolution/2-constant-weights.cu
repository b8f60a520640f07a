// All lanes want the same weight at the same time, which is what `__constant__` memory is for. It has a cache
// of its own, so half of the global loads go away. problem.cuh fills it once, with cudaMemcpyToSymbol.
#include "problem.cuh"

__global__ void convolve(Image in, Image out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += constant_weights[j][i] * in.get(x + i - RADIUS, y + j - RADIUS);
    out.set(x, y, sum);
}

void launch(Image in, Image out, const float *) {
    convolve<<<dim3(divide_up(in.width, 32), divide_up(in.height, 8)), dim3(32, 8)>>>(in, out);
}
