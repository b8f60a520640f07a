/* The workloads of sorting.cu, and their C loops, which follow the same network. */
#include "workload.h"

#include <stdbool.h>
#include <string.h>

enum { STEP_KEYS = 1 << 22, BLOCK_KEYS = 1 << 19, KEY_LIMIT = 1 << 30 };

/* Orders each of the `distance` keys from `start` against its partner. */
static void order_pairs(int *keys, int start, int run, int distance) {
    bool rising = (start & run) == 0;
    int *lows = &keys[rising ? start : start + distance], *highs = &keys[rising ? start + distance : start];
    for (int i = 0; i < distance; i++) {
        int first = lows[i], second = highs[i];
        lows[i] = first < second ? first : second;
        highs[i] = first < second ? second : first;
    }
}

static void bitonic_step_loops(void *const buffers[], const int sizes[]) {
    int *keys = buffers[0];
    int n = sizes[0], run = sizes[1], distance = sizes[2];
#pragma omp parallel for
    for (int start = 0; start < n; start += 2 * distance)
        order_pairs(keys, start, run, distance);
}

const Workload workload_bitonic_step = {
    .opencl_file = "sorting.cl",
    .buffers = {{UPDATED, I32, STEP_KEYS, 0, KEY_LIMIT}},
    .sizes = {STEP_KEYS, 1 << 16, 1 << 10},
    .threads = {STEP_KEYS, 1},
    .block = {BLOCK, 1},
    .loops = bitonic_step_loops,
    .operations = STEP_KEYS,
};

static void bitonic_block_loops(void *const buffers[], const int sizes[]) {
    (void)sizes;
    const int *in = buffers[0];
    int *out = buffers[1];
#pragma omp parallel for
    for (int first = 0; first < BLOCK_KEYS; first += SORT_RUN) {
        memcpy(&out[first], &in[first], SORT_RUN * sizeof *out);
        for (int run = 2; run <= SORT_RUN; run *= 2)
            for (int distance = run / 2; distance > 0; distance /= 2)
                for (int start = 0; start < SORT_RUN; start += 2 * distance)
                    order_pairs(&out[first], start, run, distance);
    }
}

const Workload workload_bitonic_block = {
    .opencl_file = "sorting.cl",
    .buffers = {{INPUT, I32, BLOCK_KEYS, 0, KEY_LIMIT}, {OUTPUT, I32, BLOCK_KEYS}},
    .threads = {BLOCK_KEYS / 2, 1},
    .block = {BLOCK, 1},
    .loops = bitonic_block_loops,
    .operations = 45.0 * BLOCK_KEYS /* a minimum or maximum in each pass */,
};
