// Dense algebra on square matrices in row-major order. The tiled kernels need whole tiles.
#include "constants.h"
#include "warp.cuh"

extern "C" __global__ void sgemm_naive(const float *a, const float *b, float *c, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

extern "C" __global__ void sgemm_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

extern "C" __global__ void sgemm_registers(const float *a, const float *b, float *c, int n) {
    __shared__ float a_panel[PANEL][PANEL_DEPTH], b_panel[PANEL_DEPTH][PANEL];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * PANEL, top = blockIdx.y * PANEL;
    float sums[PATCH][PATCH] = {};
    for (int start = 0; start < n; start += PANEL_DEPTH) {
        for (int i = y * TILE + x; i < PANEL * PANEL_DEPTH; i += TILE * TILE) {
            a_panel[i / PANEL_DEPTH][i % PANEL_DEPTH] =
                a[(top + i / PANEL_DEPTH) * n + start + i % PANEL_DEPTH];
            b_panel[i / PANEL][i % PANEL] = b[(start + i / PANEL) * n + left + i % PANEL];
        }
        __syncthreads();
        for (int k = 0; k < PANEL_DEPTH; k++) {
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += a_panel[y * PATCH + i][k] * b_panel[k][x * PATCH + j];
        }
        __syncthreads();
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            c[(top + y * PATCH + i) * n + left + x * PATCH + j] = sums[i][j];
}

extern "C" __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];
    int x = threadIdx.x;
    int left = blockIdx.x * TRANSPOSE_TILE, top = blockIdx.y * TRANSPOSE_TILE;
    for (int y = threadIdx.y; y < TRANSPOSE_TILE; y += TRANSPOSE_ROWS)
        tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TRANSPOSE_TILE; y += TRANSPOSE_ROWS)
        out[(left + y) * n + top + x] = tile[x][y];
}

// A block of 256 threads computes 128 by 128 sums, 8 by 8 in each. Every access to global memory is a float4.
extern "C" __global__ void __launch_bounds__(BLOCK)
    sgemm_8x8(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
    // The panel of `a` is transposed, so that a thread's eight values are adjacent.
    __shared__ __align__(16) float a_panel[WIDE_DEPTH][WIDE_PANEL], b_panel[WIDE_DEPTH][WIDE_PANEL];
    int t = threadIdx.x, x = t % TILE * WIDE_PATCH, y = t / TILE * WIDE_PATCH;
    int a_row = t / (WIDE_DEPTH / 4), a_column = t % (WIDE_DEPTH / 4) * 4;
    int b_row = t / (WIDE_PANEL / 4), b_column = t % (WIDE_PANEL / 4) * 4;
    a += blockIdx.y * WIDE_PANEL * n;
    b += blockIdx.x * WIDE_PANEL;
    c += blockIdx.y * WIDE_PANEL * n + blockIdx.x * WIDE_PANEL;
    float sums[WIDE_PATCH][WIDE_PATCH] = {}, a_values[WIDE_PATCH], b_values[WIDE_PATCH];
    for (int start = 0; start < n; start += WIDE_DEPTH) {
        float4 four = *reinterpret_cast<const float4 *>(&a[a_row * n + start + a_column]);
        a_panel[a_column][a_row] = four.x;
        a_panel[a_column + 1][a_row] = four.y;
        a_panel[a_column + 2][a_row] = four.z;
        a_panel[a_column + 3][a_row] = four.w;
        *reinterpret_cast<float4 *>(&b_panel[b_row][b_column]) =
            *reinterpret_cast<const float4 *>(&b[(start + b_row) * n + b_column]);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < WIDE_DEPTH; k++) {
#pragma unroll
            for (int i = 0; i < WIDE_PATCH; i++) {
                a_values[i] = a_panel[k][y + i];
                b_values[i] = b_panel[k][x + i];
            }
#pragma unroll
            for (int i = 0; i < WIDE_PATCH; i++)
#pragma unroll
                for (int j = 0; j < WIDE_PATCH; j++)
                    sums[i][j] += a_values[i] * b_values[j];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < WIDE_PATCH; i++)
#pragma unroll
        for (int j = 0; j < WIDE_PATCH; j += 4)
            *reinterpret_cast<float4 *>(&c[(y + i) * n + x + j]) =
                make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
}

// A matrix times a vector, with a warp for each row.
extern "C" __global__ void gemv(const float *__restrict__ a, const float *__restrict__ x,
                                float *__restrict__ y, int rows, int width) {
    int lane = threadIdx.x % WARP, row = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = lane; i < width; i += WARP)
        sum += a[(size_t)row * width + i] * x[i];
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (lane == 0)
        y[row] = sum;
}
