/* The workloads of integer.cu, and their C loops. */
#include "workload.h"

#include <stdint.h>

enum { KEYS = 500000, KEY_WORDS = 8, NUMBERS = 50000, NUMBER_LIMIT = 1000000, MEAN_STEPS = 131 };

static uint32_t rotate_left(uint32_t value, int distance) {
    return value << distance | value >> (32 - distance);
}

static void murmur_hash_loops(void *const buffers[], const int sizes[]) {
    const uint32_t *keys = buffers[0];
    uint32_t *hashes = buffers[1];
    int n = sizes[0], words = sizes[1];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        uint32_t hash = HASH_SEED;
        for (int word = 0; word < words; word++) {
            hash ^= rotate_left(keys[i * words + word] * 0xcc9e2d51, 15) * 0x1b873593;
            hash = rotate_left(hash, 13) * 5 + 0xe6546b64;
        }
        hash ^= 4 * words;
        hash = (hash ^ hash >> 16) * 0x85ebca6b;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35;
        hashes[i] = hash ^ hash >> 16;
    }
}

const Workload workload_murmur_hash = {
    .opencl_file = "integer.cl",
    .buffers = {{INPUT, I32, KEYS *KEY_WORDS, INT32_MIN, INT32_MAX}, {OUTPUT, I32, KEYS}},
    .sizes = {KEYS, KEY_WORDS},
    .threads = {KEYS, 1},
    .block = {BLOCK, 1},
    .loops = murmur_hash_loops,
    .operations = (7.0 * KEY_WORDS + 9) * KEYS,
};

static void collatz_loops(void *const buffers[], const int sizes[]) {
    const int *numbers = buffers[0];
    int *counts = buffers[1];
    int n = sizes[0];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (uint64_t value = numbers[i]; value != 1; count++)
            value = value % 2 ? 3 * value + 1 : value / 2;
        counts[i] = count;
    }
}

const Workload workload_collatz = {
    .opencl_file = "integer.cl",
    .buffers = {{INPUT, I32, NUMBERS, 1, NUMBER_LIMIT}, {OUTPUT, I32, NUMBERS}},
    .sizes = {NUMBERS},
    .threads = {NUMBERS, 1},
    .block = {128, 1},
    .loops = collatz_loops,
    .operations = 5.0 * MEAN_STEPS * NUMBERS,
};
