/* The workloads of matrix.cu, and their C loops. */
#include "workload.h"

enum {
    SIDE = 512,
    CELLS = SIDE * SIDE,
    TRANSPOSE_SIDE = 2048,
    TRANSPOSE_CELLS = TRANSPOSE_SIDE * TRANSPOSE_SIDE,
    GEMV_HEIGHT = 4096,
    GEMV_WIDTH = 1000,
    GEMV_CELLS = GEMV_HEIGHT * GEMV_WIDTH
};

/* The innermost loop runs along rows, so that the compiler vectorises it. */
static void sgemm_loops(void *const buffers[], const int sizes[]) {
    const float *a = buffers[0], *b = buffers[1];
    float *c = buffers[2];
    int n = sizes[0];
#pragma omp parallel for
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++)
            c[row * n + column] = 0;
        for (int k = 0; k < n; k++) {
            float factor = a[row * n + k];
            for (int column = 0; column < n; column++)
                c[row * n + column] += factor * b[k * n + column];
        }
    }
}

#define SGEMM                                                                                                \
    .opencl_file = "matrix.cl",                                                                              \
    .buffers = {{INPUT, F32, CELLS, -1, 1}, {INPUT, F32, CELLS, -1, 1}, {OUTPUT, F32, CELLS}},               \
    .sizes = {SIDE}, .loops = sgemm_loops, .operations = 2.0 * SIDE * CELLS, .tolerance = 1e-5

const Workload workload_sgemm_naive = {SGEMM, .threads = {SIDE, SIDE}, .block = {TILE, TILE}};
const Workload workload_sgemm_tiled = {SGEMM, .threads = {SIDE, SIDE}, .block = {TILE, TILE}};
const Workload workload_sgemm_registers = {SGEMM, .threads = {SIDE / PATCH, SIDE / PATCH},
                                           .block = {TILE, TILE}};
const Workload workload_sgemm_8x8 = {SGEMM, .threads = {SIDE / WIDE_PANEL * BLOCK, SIDE / WIDE_PANEL},
                                     .block = {BLOCK, 1}};

static void transpose_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0];
    float *out = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int top = 0; top < n; top += TRANSPOSE_TILE)
        for (int left = 0; left < n; left += TRANSPOSE_TILE)
            for (int x = left; x < left + TRANSPOSE_TILE; x++)
                for (int y = top; y < top + TRANSPOSE_TILE; y++)
                    out[x * n + y] = in[y * n + x];
}

const Workload workload_transpose = {
    .opencl_file = "matrix.cl",
    .buffers = {{INPUT, F32, TRANSPOSE_CELLS, -1, 1}, {OUTPUT, F32, TRANSPOSE_CELLS}},
    .sizes = {TRANSPOSE_SIDE},
    .threads = {TRANSPOSE_SIDE, TRANSPOSE_SIDE / (TRANSPOSE_TILE / TRANSPOSE_ROWS)},
    .block = {TRANSPOSE_TILE, TRANSPOSE_ROWS},
    .loops = transpose_loops,
};

static void gemv_loops(void *const buffers[], const int sizes[]) {
    const float *a = buffers[0], *x = buffers[1];
    float *y = buffers[2];
    int rows = sizes[0], width = sizes[1];
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < width; i++)
            sum += a[row * width + i] * x[i];
        y[row] = sum;
    }
}

const Workload workload_gemv = {
    .opencl_file = "matrix.cl",
    .buffers = {{INPUT, F32, GEMV_CELLS, -1, 1}, {INPUT, F32, GEMV_WIDTH, -1, 1}, {OUTPUT, F32, GEMV_HEIGHT}},
    .sizes = {GEMV_HEIGHT, GEMV_WIDTH},
    .threads = {GEMV_HEIGHT * 32, 1},
    .block = {GEMV_ROWS * 32, 1},
    .loops = gemv_loops,
    .operations = 2.0 * GEMV_CELLS,
    .tolerance = 1e-5,
};
