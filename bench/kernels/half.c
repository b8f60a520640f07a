/* The workloads of half.cu, and their C loops. */
#include "workload.h"

#include <math.h>

enum { WIDTH = 768, RESIDUALS = 4096 * WIDTH, ACTIVATIONS = 1024 * WIDTH };

static void residual_loops(void *const buffers[], const int sizes[]) {
    const Half *in = buffers[0], *gains = buffers[1], *residual = buffers[2];
    Half *out = buffers[3];
    int n = sizes[0], width = sizes[1];
#pragma omp parallel for
    for (int start = 0; start < n; start += width)
        for (int i = 0; i < width; i++)
            out[start + i] = (Half)((float)in[start + i] * (float)gains[i] + (float)residual[start + i]);
}

const Workload workload_residual_half2 = {
    .opencl_file = "half.cl",
    .buffers = {{INPUT, F16, RESIDUALS, -2, 2},
                {INPUT, F16, WIDTH, 0.5, 1.5},
                {INPUT, F16, RESIDUALS, -2, 2},
                {OUTPUT, F16, RESIDUALS}},
    .sizes = {RESIDUALS, WIDTH},
    .threads = {RESIDUALS / 2, 1},
    .block = {BLOCK, 1},
    .loops = residual_loops,
    .operations = 2.0 * RESIDUALS,
    .tolerance = 1e-3,
};

static void gelu_loops(void *const buffers[], const int sizes[]) {
    const Half *in = buffers[0];
    Half *out = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float x = (float)in[i];
        out[i] = (Half)(0.5f * x * (1 + tanhf(GELU_SCALE * (x + GELU_CUBIC * x * x * x))));
    }
}

const Workload workload_gelu_half = {
    .opencl_file = "half.cl",
    .buffers = {{INPUT, F16, ACTIVATIONS, -3, 3}, {OUTPUT, F16, ACTIVATIONS}},
    .sizes = {ACTIVATIONS},
    .threads = {ACTIVATIONS, 1},
    .block = {512, 1},
    .loops = gelu_loops,
    .operations = (8.0 + FUNCTION_COST) * ACTIVATIONS,
    .tolerance = 1e-3,
};
