// For the steps with a thread for each query. It holds whole rows in registers, and its block passes the keys
// and values through shared memory, where all lanes read the same element at once.
#pragma once

#include "problem-attention.cuh"

constexpr int THREADS = 128, TILE = 32;

// What one load or store moves.
struct alignas(16) Chunk {
    bf16 elements[8];
};

__device__ inline void widen(float *to, const bf16 *from) {
    Chunk chunk = *reinterpret_cast<const Chunk *>(from);
    for (int i = 0; i < 8; i++)
        to[i] = float(chunk.elements[i]);
}

struct alignas(16) Row {
    float elements[DEPTH];

    __device__ float dot(const Row &other) const {
        float sum = 0;
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            sum += elements[d] * other.elements[d];
        return sum;
    }
    __device__ void add(float weight, const Row &other) {
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            elements[d] += weight * other.elements[d];
    }
    __device__ void scale(float factor) {
#pragma unroll
        for (float &element : elements)
            element *= factor;
    }
    __device__ void load(const bf16 *matrix, int row) {
#pragma unroll
        for (int d = 0; d < DEPTH; d += 8)
            widen(&elements[d], &matrix[size_t(row) * DEPTH + d]);
    }
    __device__ void store(bf16 *matrix, int row) const {
#pragma unroll
        for (int d = 0; d < DEPTH; d += 8) {
            Chunk chunk;
            for (int i = 0; i < 8; i++)
                chunk.elements[i] = bf16(elements[d + i]);
            *reinterpret_cast<Chunk *>(&matrix[size_t(row) * DEPTH + d]) = chunk;
        }
    }
};

// The whole block calls this. It waits for the readers of the old tile, and then for the new one. Rows past
// the end repeat the last one.
__device__ inline void load_tile(Row (&tile)[TILE], const bf16 *matrix, int first, int length) {
    __syncthreads();
    for (int i = 8 * threadIdx.x; i < TILE * DEPTH; i += 8 * THREADS) {
        int row = i / DEPTH, d = i % DEPTH;
        widen(&tile[row].elements[d], &matrix[size_t(min(first + row, length - 1)) * DEPTH + d]);
    }
    __syncthreads();
}

// Threads past the end repeat the last query, since their block needs them for its tiles. They store nothing.
struct Query {
    int index;
    bool is_real;

    __device__ explicit Query(int length) {
        int wanted = blockIdx.x * THREADS + threadIdx.x;
        index = min(wanted, length - 1);
        is_real = wanted < length;
    }
};
