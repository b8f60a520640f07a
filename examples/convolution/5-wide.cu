// Pixels move four at a time, and a thread computes a patch that is four wide. Asynchronous copies fill the
// tile without passing through registers. Nearly all instructions that remain are the products themselves.
#include "problem.cuh"

#include <cuda_pipeline.h>

constexpr int LANES = 32, WARPS = 8, ROWS = 4;
constexpr int WIDTH = 4 * LANES, HEIGHT = WARPS * ROWS;
constexpr int MARGIN = 8; // the halo at each side, widened to a whole sector, which the copies are faster for
constexpr int TILE_WIDTH = LANES + 2 * MARGIN / 4, TILE_HEIGHT = HEIGHT + 2 * RADIUS;

// A float4 must be aligned, and a row starts so only if the width is a multiple of 4.
template <bool IS_ALIGNED> __device__ void fetch_four(float4 *to, Image in, int x, int y) {
    if (IS_ALIGNED && in.has(x, y))
        __pipeline_memcpy_async(to, in.at(x, y), sizeof(float4));
    else if (IS_ALIGNED)
        *to = {};
    else
        *to = {in.get(x, y), in.get(x + 1, y), in.get(x + 2, y), in.get(x + 3, y)};
}

template <bool IS_ALIGNED> __device__ void set_four(Image out, int x, int y, const float (&values)[4]) {
    if (!IS_ALIGNED)
        for (int i = 0; i < 4; i++)
            out.set(x + i, y, values[i]);
    else if (out.has(x, y))
        *reinterpret_cast<float4 *>(out.at(x, y)) = {values[0], values[1], values[2], values[3]};
}

template <bool IS_ALIGNED> __global__ void convolve(Image in, Image out) {
    __shared__ float4 tile[TILE_HEIGHT][TILE_WIDTH];
    int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    for (int i = threadIdx.y * LANES + threadIdx.x; i < TILE_HEIGHT * TILE_WIDTH; i += WARPS * LANES) {
        int x = i % TILE_WIDTH, y = i / TILE_WIDTH;
        fetch_four<IS_ALIGNED>(&tile[y][x], in, left + 4 * x - MARGIN, top + y - RADIUS);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    int lane = threadIdx.x, first = threadIdx.y * ROWS;
    float sums[ROWS][4] = {};
#pragma unroll
    for (int y = 0; y < ROWS + 2 * RADIUS; y++) {
        float4 a = tile[first + y][lane + 1], b = tile[first + y][lane + 2], c = tile[first + y][lane + 3];
        float pixels[] = {a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z};
#pragma unroll
        for (int j = 0; j < SIDE; j++)
            if (y - j >= 0 && y - j < ROWS)
                for (int i = 0; i < SIDE; i++)
                    for (int x = 0; x < 4; x++)
                        sums[y - j][x] += constant_weights[j][i] * pixels[x + i];
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++)
        set_four<IS_ALIGNED>(out, left + 4 * lane, top + first + y, sums[y]);
}

void launch(Image in, Image out, const float *) {
    dim3 grid(divide_up(in.width, WIDTH), divide_up(in.height, HEIGHT)), block(LANES, WARPS);
    if (in.width % 4 == 0)
        convolve<true><<<grid, block>>>(in, out);
    else
        convolve<false><<<grid, block>>>(in, out);
}
