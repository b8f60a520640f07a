// Kernels that compute each pixel from its neighbours.
#include "constants.h"

__constant__ float constant_buffer[FILTER_SIDE * FILTER_SIDE];

// One step of heat diffusion, with a fixed border.
extern "C" __global__ void stencil(const float *in, float *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    else
        out[i] = in[i];
}

// Pixels beyond the edge repeat the nearest one.
extern "C" __global__ void convolution(const float *in, float *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int j = 0; j < FILTER_SIDE; j++) {
        int row = min(max(y + j - FILTER_RADIUS, 0), height - 1);
        for (int i = 0; i < FILTER_SIDE; i++) {
            int column = min(max(x + i - FILTER_RADIUS, 0), width - 1);
            sum += constant_buffer[j * FILTER_SIDE + i] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}

// Seven points in a cube, of which only the inside changes. A thread walks along z with three planes' values.
extern "C" __global__ void stencil_3d(const float *__restrict__ in, float *__restrict__ out, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    bool inside = x > 0 && x < side - 1 && y > 0 && y < side - 1;
    int plane = side * side, i = y * side + x;
    float below = in[i], centre = in[i + plane];
    out[i] = below;
    for (int z = 1; z < side - 1; z++) {
        i += plane;
        float above = in[i + plane], value = centre;
        if (inside)
            value =
                0.4f * centre + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + below + above);
        out[i] = value;
        below = centre;
        centre = above;
    }
    out[i + plane] = centre;
}
