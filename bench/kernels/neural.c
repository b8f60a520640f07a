/* The workloads of neural.cu, and their C loops. */
#include "workload.h"

#include <math.h>

enum { ROWS = 2048, FEW_ROWS = 16, CLASSES = 1000, FEATURES = 768 };
enum { HEADS = 12, LENGTH = 256, EMBEDDINGS = HEADS * LENGTH * HEAD };

static void softmax_loops(void *const buffers[], const int sizes[]) {
    int rows = sizes[0], width = sizes[1];
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        const float *in = (const float *)buffers[0] + row * width;
        float *out = (float *)buffers[1] + row * width;
        float largest = -INFINITY, sum = 0;
#pragma omp simd reduction(max : largest)
        for (int i = 0; i < width; i++)
            largest = in[i] > largest ? in[i] : largest;
        for (int i = 0; i < width; i++)
            sum += out[i] = expf(in[i] - largest);
        float scale = 1 / sum;
        for (int i = 0; i < width; i++)
            out[i] *= scale;
    }
}

#define SOFTMAX(rows)                                                                                        \
    .opencl_file = "neural.cl",                                                                              \
    .buffers = {{INPUT, F32, CLASSES * (rows), -5, 5}, {OUTPUT, F32, CLASSES * (rows)}},                     \
    .sizes = {rows, CLASSES}, .threads = {BLOCK * (rows), 1}, .block = {BLOCK, 1}, .loops = softmax_loops,   \
    .operations = (4.0 + FUNCTION_COST) * CLASSES * (rows), .tolerance = 1e-5

const Workload workload_softmax = {SOFTMAX(ROWS)};
const Workload workload_softmax_small = {SOFTMAX(FEW_ROWS)};

static void layer_norm_loops(void *const buffers[], const int sizes[]) {
    const float *gains = buffers[1], *biases = buffers[2];
    int rows = sizes[0], width = sizes[1];
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        const float *in = (const float *)buffers[0] + row * width;
        float *out = (float *)buffers[3] + row * width;
        float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < width; i++)
            sum += in[i];
        float mean = sum / width;
#pragma omp simd reduction(+ : squares)
        for (int i = 0; i < width; i++)
            squares += (in[i] - mean) * (in[i] - mean);
        float scale = 1 / sqrtf(squares / width + NORM_EPSILON);
        for (int i = 0; i < width; i++)
            out[i] = (in[i] - mean) * scale * gains[i] + biases[i];
    }
}

const Workload workload_layer_norm = {
    .opencl_file = "neural.cl",
    .buffers = {{INPUT, F32, ROWS *FEATURES, -1, 3},
                {INPUT, F32, FEATURES, 0.5, 1.5},
                {INPUT, F32, FEATURES, -1, 1},
                {OUTPUT, F32, ROWS *FEATURES}},
    .sizes = {ROWS, FEATURES},
    .threads = {ROWS * 32, 1},
    .block = {NORM_ROWS * 32, 1},
    .loops = layer_norm_loops,
    .operations = 8.0 * ROWS * FEATURES,
    .tolerance = 1e-5,
};

static void attend(const float *query, const float *keys, const float *values, float *out, int length) {
    float scores[LENGTH], sums[HEAD] = {0}, largest = -INFINITY, total = 0;
    for (int j = 0; j < length; j++) {
        float score = 0;
#pragma omp simd reduction(+ : score)
        for (int d = 0; d < HEAD; d++)
            score += query[d] * keys[j * HEAD + d];
        scores[j] = score * HEAD_SCALE;
        largest = scores[j] > largest ? scores[j] : largest;
    }
    for (int j = 0; j < length; j++)
        total += scores[j] = expf(scores[j] - largest);
    for (int j = 0; j < length; j++)
#pragma omp simd
        for (int d = 0; d < HEAD; d++)
            sums[d] += scores[j] * values[j * HEAD + d];
    for (int d = 0; d < HEAD; d++)
        out[d] = sums[d] / total;
}

static void attention_loops(void *const buffers[], const int sizes[]) {
    const float *queries = buffers[0], *keys = buffers[1], *values = buffers[2];
    float *out = buffers[3];
    int length = sizes[0];
#pragma omp parallel for
    for (int row = 0; row < HEADS * length; row++) {
        int head = row / length * length * HEAD;
        attend(&queries[row * HEAD], &keys[head], &values[head], &out[row * HEAD], length);
    }
}

const Workload workload_attention = {
    .opencl_file = "neural.cl",
    .buffers = {{INPUT, F32, EMBEDDINGS, -2, 2},
                {INPUT, F32, EMBEDDINGS, -2, 2},
                {INPUT, F32, EMBEDDINGS, -1, 1},
                {OUTPUT, F32, EMBEDDINGS}},
    .sizes = {LENGTH},
    .threads = {LENGTH, HEADS},
    .block = {64, 1},
    .loops = attention_loops,
    .operations = (4.0 * HEAD + FUNCTION_COST) * HEADS * LENGTH * LENGTH,
    .tolerance = 1e-4,
};
