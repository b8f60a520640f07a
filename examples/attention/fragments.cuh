// For the steps on tensor cores: tiles of keys and values, and the online softmax of a warp's 16 queries.
//
// A warp's matrices are spread over its lanes in pieces of 16 rows by 8 columns. Of each piece, a lane holds
// the rows lane / 4 and lane / 4 + 8, and in them the columns 2 * (lane % 4) and the next.
#pragma once

#include "problem-attention.cuh"

#include <cuda_pipeline.h>

constexpr int KEYS = 64; // in a tile

// A row is 8 chunks of 16 bytes and covers all banks. Each of 8 rows orders its chunks differently, so that
// the same chunk of them lies in different banks.
struct alignas(1024) Tile {
    uint4 chunks[KEYS][8];

    __device__ uint4 *chunk(int row, int index) {
        return &chunks[row][index ^ row % 8];
    }
    // Starts the block's copy of the rows from `first` on. Those past the end repeat the last one.
    template <int THREADS> __device__ void fetch(const bf16 *matrix, int first, int length) {
#pragma unroll
        for (int pass = 0; pass < KEYS; pass += THREADS / 8) {
            int row = pass + threadIdx.x / 8, index = threadIdx.x % 8;
            const bf16 *from = matrix + size_t(min(first + row, length - 1)) * DEPTH + 8 * index;
            __pipeline_memcpy_async(chunk(row, index), from, sizeof(uint4));
        }
    }
};

// Waits for the copies of the whole block.
__device__ inline void await_tiles() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

__device__ inline unsigned pack(float low, float high) {
    unsigned pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

// One instruction, where exp2f adds three for results that are too small to matter here.
__device__ inline float power_of_two(float exponent) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
    return exponent;
}

// Sixteen queries on their way through the keys. A product's left operand is two pieces of bf16 in four
// registers, and its result is a piece of four floats.
struct Strip {
    unsigned queries[DEPTH / 16][4], weights[KEYS / 16][4];
    float scores[KEYS / 8][4], sums[DEPTH / 8][4] = {};
    float largest[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {}; // of the lane's two rows

    __device__ static int row(int half) {
        return threadIdx.x % 32 / 4 + 8 * half;
    }
    __device__ static int column(int piece) {
        return 8 * piece + threadIdx.x % 4 * 2;
    }

    __device__ void load(Attention head, int top) {
#pragma unroll
        for (int piece = 0; piece < DEPTH / 8; piece++)
            for (int half = 0; half < 2; half++) {
                const bf16 *query = head.queries + size_t(min(top + row(half), head.length - 1)) * DEPTH;
                queries[piece / 2][piece % 2 * 2 + half] =
                    *reinterpret_cast<const unsigned *>(query + column(piece));
            }
    }

    __device__ void clear_scores() {
#pragma unroll
        for (int i = 0; i < KEYS / 2; i++)
            scores[i / 4][i % 4] = 0;
    }

    // Keys past the end get no weight.
    __device__ void mask(int real_keys) {
#pragma unroll
        for (int piece = 0; piece < KEYS / 8; piece++)
            for (int i = 0; i < 4; i++)
                scores[piece][i] = column(piece) + i % 2 < real_keys ? scores[piece][i] : -INFINITY;
    }

    // Turns a tile's scores into weights. Each stays in its lane, which is where the next product wants it.
    __device__ void soften() {
        constexpr float FACTOR = SCALE * 1.44269504f; // exp(x) is 2 to the power of 1.44 x
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float grown = largest[half];
#pragma unroll
            for (int piece = 0; piece < KEYS / 8; piece++)
                grown = fmaxf(grown, fmaxf(scores[piece][2 * half], scores[piece][2 * half + 1]));
            for (int distance = 1; distance < 4; distance *= 2)
                grown = fmaxf(grown, __shfl_xor_sync(~0u, grown, distance));

            float correction = power_of_two((largest[half] - grown) * FACTOR);
            largest[half] = grown;
            sum[half] *= correction;
#pragma unroll
            for (int piece = 0; piece < DEPTH / 8; piece++) {
                sums[piece][2 * half] *= correction;
                sums[piece][2 * half + 1] *= correction;
            }
#pragma unroll
            for (int piece = 0; piece < KEYS / 8; piece++) {
                float low = power_of_two(fmaf(scores[piece][2 * half], FACTOR, -grown * FACTOR));
                float high = power_of_two(fmaf(scores[piece][2 * half + 1], FACTOR, -grown * FACTOR));
                sum[half] += low + high;
                weights[piece / 2][piece % 2 * 2 + half] = pack(low, high);
            }
        }
    }

    __device__ void store(Attention head, int top) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            for (int distance = 1; distance < 4; distance *= 2)
                sum[half] += __shfl_xor_sync(~0u, sum[half], distance);
            float scale = 1 / sum[half];
            size_t query = top + row(half);
#pragma unroll
            for (int piece = 0; piece < DEPTH / 8; piece++)
                if (query < size_t(head.length))
                    *reinterpret_cast<unsigned *>(head.out + query * DEPTH + column(piece)) =
                        pack(sums[piece][2 * half] * scale, sums[piece][2 * half + 1] * scale);
        }
    }
};
