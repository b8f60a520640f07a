// Kernels of integer arithmetic.
#include "constants.h"

__device__ unsigned rotate_left(unsigned value, int distance) {
    return value << distance | value >> (32 - distance);
}

// The 32-bit MurmurHash3 of keys of `words` words, with a thread for each key.
extern "C" __global__ void murmur_hash(const unsigned *keys, unsigned *hashes, int n, int words) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned hash = HASH_SEED;
    for (int word = 0; word < words; word++) {
        hash ^= rotate_left(keys[i * words + word] * 0xcc9e2d51, 15) * 0x1b873593;
        hash = rotate_left(hash, 13) * 5 + 0xe6546b64;
    }
    hash ^= 4 * words;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    hashes[i] = hash ^ hash >> 16;
}

// The steps that each number takes to reach 1. Unlike in `mandelbrot`, neighbours have unrelated counts.
extern "C" __global__ void collatz(const int *numbers, int *counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned long long value = numbers[i];
    int count = 0;
    while (value != 1) {
        if (value % 2)
            value = 3 * value + 1;
        else
            value /= 2;
        count++;
    }
    counts[i] = count;
}
