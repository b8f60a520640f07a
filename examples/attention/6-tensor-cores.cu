// Both products go to the tensor cores, by mma.sync. A warp takes strips of 16 queries, and their scores
// never leave its registers: the first product's result is laid out as the second one's left operand must be.
// Build with: -arch=sm_80
#include "fragments.cuh"
#include "problem-attention.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "Tensor cores take bf16 from Ampere on. Build with: -arch=sm_80"
#endif

constexpr int WARPS = 4, STRIPS = 2, BLOCKS = 2;
constexpr int THREADS = 32 * WARPS, QUERIES = 16 * STRIPS * WARPS;

// result (16 x 8) += left (16 x 16) x right (16 x 8)
__device__ void multiply(float (&result)[4], const unsigned (&left)[4], const unsigned *right) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(result[0]), "+f"(result[1]), "+f"(result[2]), "+f"(result[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

// Loads the right operands of two products, from 16 keys and 16 elements of their depth. Each lane names a
// chunk.
template <bool IS_VALUES> __device__ void load_operands(unsigned (&to)[4], Tile &tile, int keys, int depth) {
    int lane = threadIdx.x % 32, inner = lane / 8 % 2, outer = lane / 16;
    uint4 *chunk = tile.chunk(16 * keys + 8 * (IS_VALUES ? inner : outer) + lane % 8,
                              2 * depth + (IS_VALUES ? outer : inner));
    auto address = unsigned(__cvta_generic_to_shared(chunk));
    if (IS_VALUES)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(address)
                     : "memory");
}

__device__ void score(Strip (&strips)[STRIPS], Tile &keys) {
#pragma unroll
    for (int k = 0; k < KEYS / 16; k++)
#pragma unroll
        for (int d = 0; d < DEPTH / 16; d++) {
            unsigned right[4];
            load_operands<false>(right, keys, k, d);
            for (Strip &strip : strips) {
                multiply(strip.scores[2 * k], strip.queries[d], right);
                multiply(strip.scores[2 * k + 1], strip.queries[d], right + 2);
            }
        }
}

__device__ void weigh(Strip (&strips)[STRIPS], Tile &values) {
#pragma unroll
    for (int k = 0; k < KEYS / 16; k++)
#pragma unroll
        for (int d = 0; d < DEPTH / 16; d++) {
            unsigned right[4];
            load_operands<true>(right, values, k, d);
            for (Strip &strip : strips) {
                multiply(strip.sums[2 * d], strip.weights[k], right);
                multiply(strip.sums[2 * d + 1], strip.weights[k], right + 2);
            }
        }
}

__global__ void __launch_bounds__(THREADS, BLOCKS) attend(Attention all) {
    __shared__ Tile keys, values;
    Attention head = all.head(blockIdx.y);
    int top = blockIdx.x * QUERIES + threadIdx.x / 32 * 16 * STRIPS;
    Strip strips[STRIPS];
    keys.fetch<THREADS>(head.keys, 0, all.length);
#pragma unroll
    for (int s = 0; s < STRIPS; s++)
        strips[s].load(head, top + 16 * s);

    // Each tile is fetched while the other one is used.
    for (int first = 0; first < all.length; first += KEYS) {
        await_tiles();
        values.fetch<THREADS>(head.values, first, all.length);
#pragma unroll
        for (Strip &strip : strips)
            strip.clear_scores();
        score(strips, keys);
        await_tiles();
        if (first + KEYS < all.length)
            keys.fetch<THREADS>(head.keys, first + KEYS, all.length);
        if (first + KEYS > all.length) {
#pragma unroll
            for (Strip &strip : strips)
                strip.mask(all.length - first);
        }
#pragma unroll
        for (Strip &strip : strips)
            strip.soften();
        weigh(strips, values);
    }
#pragma unroll
    for (int s = 0; s < STRIPS; s++)
        strips[s].store(head, top + 16 * s);
}

void launch(Attention all, Scratch &) {
    attend<<<dim3(divide_up(all.length, QUERIES), all.heads), THREADS>>>(all);
}
