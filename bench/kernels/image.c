/* The workloads of image.cu, and their C loops, which treat the edges apart so that the rest vectorises. */
#include "workload.h"

#include <string.h>

enum {
    PLATE = 2000,
    SMALL_PLATE = 200,
    WIDTH = 1280,
    HEIGHT = 720,
    CUBE = 160,
    CUBE_CELLS = CUBE * CUBE * CUBE
};

static void stencil_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0];
    float *out = buffers[1];
    int width = sizes[0], height = sizes[1];
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        int first = y * width, last = first + width - 1;
        if (y == 0 || y == height - 1) {
            memcpy(&out[first], &in[first], width * sizeof *out);
            continue;
        }
        out[first] = in[first];
        for (int i = first + 1; i < last; i++)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
        out[last] = in[last];
    }
}

#define STENCIL(side)                                                                                        \
    .opencl_file = "image.cl",                                                                               \
    .buffers = {{INPUT, F32, (side) * (side), 0, 1}, {OUTPUT, F32, (side) * (side)}}, .sizes = {side, side}, \
    .threads = {side, side}, .block = {32, 8}, .loops = stencil_loops, .operations = 5.0 * (side) * (side),  \
    .tolerance = 1e-6

const Workload workload_stencil = {STENCIL(PLATE)};
const Workload workload_stencil_small = {STENCIL(SMALL_PLATE)};

static int clamp(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static float filter_at_edge(const float *row, const float *weights, int x, int width) {
    float sum = 0;
    for (int i = 0; i < FILTER_SIDE; i++)
        sum += weights[i] * row[clamp(x + i - FILTER_RADIUS, width)];
    return sum;
}

static void add_filtered_row(float *restrict sums, const float *row, const float *weights, int width) {
    for (int x = 0; x < FILTER_RADIUS; x++) {
        sums[x] += filter_at_edge(row, weights, x, width);
        sums[width - 1 - x] += filter_at_edge(row, weights, width - 1 - x, width);
    }
    for (int x = FILTER_RADIUS; x < width - FILTER_RADIUS; x++)
        for (int i = 0; i < FILTER_SIDE; i++)
            sums[x] += weights[i] * row[x + i - FILTER_RADIUS];
}

static void convolution_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0], *weights = buffers[2];
    float *out = buffers[1];
    int width = sizes[0], height = sizes[1];
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        memset(&out[y * width], 0, width * sizeof *out);
        for (int j = 0; j < FILTER_SIDE; j++) {
            int row = clamp(y + j - FILTER_RADIUS, height);
            add_filtered_row(&out[y * width], &in[row * width], &weights[j * FILTER_SIDE], width);
        }
    }
}

const Workload workload_convolution = {
    .opencl_file = "image.cl",
    .buffers = {{INPUT, F32, WIDTH *HEIGHT, 0, 1},
                {OUTPUT, F32, WIDTH *HEIGHT},
                {CONSTANT, F32, FILTER_SIDE *FILTER_SIDE, 0, 1}},
    .sizes = {WIDTH, HEIGHT},
    .threads = {WIDTH, HEIGHT},
    .block = {TILE, TILE},
    .loops = convolution_loops,
    .operations = 2.0 * FILTER_SIDE * FILTER_SIDE * WIDTH * HEIGHT,
    .tolerance = 1e-5,
};

static void stencil_3d_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0];
    float *out = buffers[1];
    int side = sizes[0], plane = side * side;
#pragma omp parallel for
    for (int z = 0; z < side; z++) {
        for (int y = 0; y < side; y++) {
            int first = z * plane + y * side, last = first + side - 1;
            if (z == 0 || z == side - 1 || y == 0 || y == side - 1) {
                memcpy(&out[first], &in[first], side * sizeof *out);
                continue;
            }
            out[first] = in[first];
            for (int i = first + 1; i < last; i++)
                out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] +
                                                in[i - plane] + in[i + plane]);
            out[last] = in[last];
        }
    }
}

const Workload workload_stencil_3d = {
    .opencl_file = "image.cl",
    .buffers = {{INPUT, F32, CUBE_CELLS, 0, 1}, {OUTPUT, F32, CUBE_CELLS}},
    .sizes = {CUBE},
    .threads = {CUBE, CUBE},
    .block = {32, 4},
    .loops = stencil_3d_loops,
    .operations = 8.0 * CUBE_CELLS,
    .tolerance = 1e-6,
};
