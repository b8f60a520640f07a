// Hopper's wgmma multiplies for four warps at once, and reads the keys and values from shared memory by
// itself. That saves the loads into registers, and it runs on while the warps of other blocks work on their
// softmax.
// Build with: -gencode arch=compute_90a,code=compute_90a
#include "fragments.cuh"
#include "problem-attention.cuh"

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "wgmma needs an H100's own target. Build with: -gencode arch=compute_90a,code=compute_90a"
#endif

constexpr int THREADS = 128, QUERIES = 64, BLOCKS = 5;

#define PIECE(p) "+f"(p[0]), "+f"(p[1]), "+f"(p[2]), "+f"(p[3])
#define PIECES(m)                                                                                            \
    PIECE(m[0]), PIECE(m[1]), PIECE(m[2]), PIECE(m[3]), PIECE(m[4]), PIECE(m[5]), PIECE(m[6]), PIECE(m[7])

#define PRODUCT                                                                                              \
    "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,"   \
    "%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "

// How wgmma finds a tile: its address in chunks, 64 chunks from 8 rows to the next 8, and Tile's order of
// chunks.
__device__ uint64_t describe(Tile &tile) {
    return __cvta_generic_to_shared(&tile) % (1 << 18) / 16 | 64ull << 32 | 1ull << 62;
}

// Starts scores = queries x keys^T. Each instruction takes 16 elements of the depth, or 2 chunks.
__device__ void score(Strip &strip, Tile &queries, Tile &keys) {
    asm volatile("wgmma.fence.sync.aligned;" : PIECES(strip.scores)::"memory");
    asm volatile(PRODUCT "%32, %33, 0, 1, 1, 0, 0;"
                 : PIECES(strip.scores)
                 : "l"(describe(queries)), "l"(describe(keys)));
#pragma unroll
    for (int chunk = 2; chunk < 8; chunk += 2)
        asm volatile(PRODUCT "%32, %33, 1, 1, 1, 0, 0;"
                     : PIECES(strip.scores)
                     : "l"(describe(queries) + chunk), "l"(describe(keys) + chunk));
    asm volatile("wgmma.commit_group.sync.aligned;");
}

// Starts sums += weights x values. Each instruction takes 16 keys, or 128 chunks.
__device__ void weigh(Strip &strip, Tile &values) {
    asm volatile("wgmma.fence.sync.aligned;" : PIECES(strip.sums)::"memory");
#pragma unroll
    for (int k = 0; k < KEYS / 16; k++)
        asm volatile(PRODUCT "{%32,%33,%34,%35}, %36, 1, 1, 1, 1;"
                     : PIECES(strip.sums)
                     : "r"(strip.weights[k][0]), "r"(strip.weights[k][1]), "r"(strip.weights[k][2]),
                       "r"(strip.weights[k][3]), "l"(describe(values) + 128ull * k));
    asm volatile("wgmma.commit_group.sync.aligned;");
}

__device__ void await_product(float (&result)[8][4]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : PIECES(result)::"memory");
}

// The queries could stay in registers, as in the step before. But ptxas 13.0 then reuses those registers for
// the weights, and every tile after the first goes wrong.
__global__ void __launch_bounds__(THREADS, BLOCKS) attend(Attention all) {
    __shared__ Tile queries, keys[2], values[2];
    Attention head = all.head(blockIdx.y);
    queries.fetch<THREADS>(head.queries, blockIdx.x * QUERIES, all.length);
    keys[0].fetch<THREADS>(head.keys, 0, all.length);
    values[0].fetch<THREADS>(head.values, 0, all.length);
    Strip strip;
    strip.clear_scores();

    for (int first = 0, now = 0; first < all.length; first += KEYS, now ^= 1) {
        __pipeline_commit();
        __pipeline_wait_prior(0);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); // shows the copies to wgmma
        __syncthreads();
        score(strip, queries, keys[now]);
        if (first + KEYS < all.length) {
            keys[now ^ 1].fetch<THREADS>(head.keys, first + KEYS, all.length);
            values[now ^ 1].fetch<THREADS>(head.values, first + KEYS, all.length);
        }
        await_product(strip.scores);
        if (first + KEYS > all.length)
            strip.mask(all.length - first);
        strip.soften();
        weigh(strip, values[now]);
        await_product(strip.sums);
    }
    strip.store(head, blockIdx.x * QUERIES + threadIdx.x / 32 * 16);
}

void launch(Attention all, Scratch &) {
    attend<<<dim3(divide_up(all.length, QUERIES), all.heads), THREADS>>>(all);
}
