// What the cases on tensor cores, tensor copies and clusters share. Instructions are macros, so that a
// finding names the case's own line.
#pragma once

#include "case.cuh"

#include <cuda.h>

#define SHARED(pointer) ((unsigned)__cvta_generic_to_shared(pointer))
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define COUNTED ".mbarrier::complete_tx::bytes"

#define FENCE_PROXY() PTX("fence.proxy.async;" ::)
#define EXPECT(barrier, bytes)                                                                               \
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(SHARED(barrier)), "r"(int(bytes)))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(SHARED(barrier)))
#define AWAIT(barrier, parity)                                                                               \
    PTX("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(      \
            SHARED(barrier)),                                                                                \
        "r"(int(parity)))
#define LOAD_BOX(tile, map, row, barrier)                                                                    \
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COUNTED                                             \
        " [%0], [%1, {0, %2}], [%3];" ::"r"(SHARED(tile)),                                                   \
        "l"(&(map)), "r"(int(row)), "r"(SHARED(barrier)))
#define MULTICAST_BOX(tile, map, barrier)                                                                    \
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COUNTED                                             \
        ".multicast::cluster [%0], [%1, {0, 0}], [%2], 3;" ::"r"(SHARED(tile)),                              \
        "l"(&(map)), "r"(SHARED(barrier)))
#define STORE_BOX(map, row, tile)                                                                            \
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2]; "                        \
        "cp.async.bulk.commit_group;" ::"l"(&(map)),                                                         \
        "r"(int(row)), "r"(SHARED(tile)))
#define AWAIT_STORES() PTX("cp.async.bulk.wait_group 0;" ::)
#define SYNC_CLUSTER() PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::)

// A tile is one box: 16 rows of 32 words. As A it has 64 by 16 in bf16, and its start serves as B.
constexpr int TILE_ROWS = 16, TILE_WORDS = 32 * TILE_ROWS, TWO_ONES = 0x3f803f80;
struct __align__(128) Tile {
    int words[TILE_WORDS];
};

__device__ inline uint64_t descriptor_of(const Tile &tile, uint64_t stride = 256) {
    return stride / 16 << 32 | 128 / 16 << 16 | SHARED(&tile) / 16;
}

#define SUMS(sums) "+f"((sums)[0]), "+f"((sums)[1]), "+f"((sums)[2]), "+f"((sums)[3])
#define MULTIPLY_AT(sums, a, b)                                                                              \
    PTX("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0, %1, %2, %3}, "   \
        "%4, %5, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;" : SUMS(sums) : "l"(a),                     \
        "l"(b))
#define MULTIPLY(sums, tile) MULTIPLY_AT(sums, descriptor_of(tile), descriptor_of(tile))
#define AWAIT_PRODUCTS(sums, pending) PTX("wgmma.wait_group.sync.aligned " #pending ";" : SUMS(sums) :)
#define MULTIPLY_IN_WARP(sums, word)                                                                         \
    PTX("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, " \
        "%3};" : SUMS(sums) : "r"(word))
#define LOAD_MATRIX(word, row)                                                                               \
    PTX("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(word) : "r"(SHARED(row)))

// All threads of the block call this and the next.
__device__ inline void start_barrier(uint64_t *barrier, int count) {
    if (threadIdx.x == 0)
        PTX("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(SHARED(barrier)), "r"(count));
    __syncthreads();
}

__device__ inline void fill_tile(Tile &tile, int word) {
    for (int i = threadIdx.x; i < TILE_WORDS; i += blockDim.x)
        tile.words[i] = word;
    FENCE_PROXY();
    __syncthreads();
}

template <class T> __device__ T *in_block(T *pointer, unsigned rank) {
    T *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
    return mapped;
}

#define MAP const __grid_constant__ CUtensorMap map

inline CUtensorMap map_of(int *words, cuuint64_t tiles) {
    CUtensorMap map;
    cuuint64_t sizes[] = {32, tiles * TILE_ROWS}, stride = 128;
    cuuint32_t box[] = {32, TILE_ROWS}, steps[] = {1, 1};
    CHECK((cudaError_t)cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, words, sizes, &stride,
                                              box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                              CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                              CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    return map;
}
