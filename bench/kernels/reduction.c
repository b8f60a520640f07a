/* The workloads of reduction.cu, and their C loops. */
#include "workload.h"

enum { ELEMENTS = 1 << 22, GRID_STRIDE_THREADS = 512 * BLOCK, SAMPLES = 500000, MANY_BINS = 1 << 14 };

static void reduce_tree_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0];
    float *block_sums = buffers[1];
    int blocks = sizes[0] / BLOCK;
#pragma omp parallel for
    for (int block = 0; block < blocks; block++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < BLOCK; i++)
            sum += in[block * BLOCK + i];
        block_sums[block] = sum;
    }
}

const Workload workload_reduce_tree = {
    .opencl_file = "reduction.cl",
    .buffers = {{INPUT, F32, ELEMENTS, 0, 1}, {OUTPUT, F32, ELEMENTS / BLOCK}},
    .sizes = {ELEMENTS},
    .threads = {ELEMENTS, 1},
    .block = {BLOCK, 1},
    .loops = reduce_tree_loops,
    .operations = ELEMENTS,
    .tolerance = 1e-6,
};

static void reduce_shuffle_loops(void *const buffers[], const int sizes[]) {
    const int *in = buffers[0];
    int *total = buffers[1];
    int n = sizes[0], sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += in[i];
    *total += sum;
}

const Workload workload_reduce_shuffle = {
    .opencl_file = "reduction.cl",
    .buffers = {{INPUT, I32, ELEMENTS, 0, 100}, {UPDATED, I32, 1}},
    .sizes = {ELEMENTS},
    .threads = {GRID_STRIDE_THREADS, 1},
    .block = {BLOCK, 1},
    .loops = reduce_shuffle_loops,
    .operations = ELEMENTS,
};

static void scan_loops(void *const buffers[], const int sizes[]) {
    const int *in = buffers[0];
    int *out = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int start = 0; start < n; start += BLOCK) {
        int sum = 0;
        for (int i = start; i < start + BLOCK; i++)
            out[i] = sum += in[i];
    }
}

#define SCAN                                                                                                 \
    .opencl_file = "reduction.cl", .buffers = {{INPUT, I32, ELEMENTS, 0, 100}, {OUTPUT, I32, ELEMENTS}},     \
    .sizes = {ELEMENTS}, .threads = {ELEMENTS, 1}, .block = {BLOCK, 1}, .loops = scan_loops,                 \
    .operations = ELEMENTS

const Workload workload_scan = {SCAN};
const Workload workload_scan_shuffle = {SCAN};

static void histogram_loops(void *const buffers[], const int sizes[]) {
    const unsigned char *in = buffers[0];
    int *counts = buffers[1];
    int n = sizes[0];
#pragma omp parallel for reduction(+ : counts[ : BINS])
    for (int i = 0; i < n; i++)
        counts[in[i]]++;
}

const Workload workload_histogram = {
    .opencl_file = "reduction.cl",
    .buffers = {{INPUT, U8, ELEMENTS, 0, BINS}, {UPDATED, I32, BINS}},
    .sizes = {ELEMENTS},
    .threads = {GRID_STRIDE_THREADS, 1},
    .block = {BLOCK, 1},
    .loops = histogram_loops,
    .operations = ELEMENTS,
};

static void histogram_global_loops(void *const buffers[], const int sizes[]) {
    const float *in = buffers[0];
    int *counts = buffers[1];
    int n = sizes[0], bins = sizes[1];
#pragma omp parallel for reduction(+ : counts[ : bins])
    for (int i = 0; i < n; i++) {
        int bin = (int)(in[i] * bins);
        counts[bin < bins ? bin : bins - 1]++;
    }
}

const Workload workload_histogram_global = {
    .opencl_file = "reduction.cl",
    .buffers = {{INPUT, F32, SAMPLES, 0, 1}, {UPDATED, I32, MANY_BINS}},
    .sizes = {SAMPLES, MANY_BINS},
    .threads = {SAMPLES, 1},
    .block = {BLOCK, 1},
    .loops = histogram_global_loops,
    .operations = 4.0 * SAMPLES,
};
