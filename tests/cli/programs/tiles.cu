// ldmatrix under each swizzle, a product, and tensor copies, for the profiler.
#define MANY_CASES
#include "../../check/hopper.cuh"

// Rows have 128 bytes, and so many of their 16-byte units take part in the swizzle.
template <int units> __global__ void load_swizzled(float *out) {
    __shared__ Tile tile;
    fill_tile(tile, TWO_ONES);
    int row = threadIdx.x % 16, words[4];
    PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(words[0]), "=r"(words[1]),
        "=r"(words[2]),
        "=r"(words[3]) : "r"(SHARED(tile.words + 32 * row + 4 * (threadIdx.x / 16 ^ row % units))));
    float sums[4] = {};
    MULTIPLY_IN_WARP(sums, words[0] & words[1] & words[2] & words[3]);
    out[threadIdx.x] = sums[0];
}

__global__ void multiply_box(float *out, MAP) {
    __shared__ Tile tile;
    __shared__ uint64_t full;
    start_barrier(&full, 1);
    if (threadIdx.x == 0) {
        EXPECT(&full, sizeof tile);
        LOAD_BOX(&tile, map, 0, &full);
    }
    AWAIT(&full, 0);
    float sums[4] = {};
    MULTIPLY(sums, tile);
    AWAIT_PRODUCTS(sums, 0);
    out[threadIdx.x] = sums[0];
}

// The first block loads a tile for both. Each four lanes store to one row, as after an mma.
__global__ void __cluster_dims__(2, 1, 1) share_box(int *out, MAP) {
    __shared__ Tile tile;
    __shared__ uint64_t full;
    start_barrier(&full, 1);
    if (threadIdx.x == 0)
        EXPECT(&full, sizeof tile);
    SYNC_CLUSTER();
    if (thread_in_grid() == 0)
        MULTICAST_BOX(&tile, map, &full);
    AWAIT(&full, 0);
    for (int column = 0; column < 256; column += 4)
        out[thread_in_grid() / 4 * 256 + column + threadIdx.x % 4] = tile.words[0];
    SYNC_CLUSTER();
}

int main() {
    DeviceArray<float> out(128);
    DeviceArray<int> in(TILE_WORDS, TWO_ONES);
    load_swizzled<1><<<1, 32>>>(out);
    load_swizzled<2><<<1, 32>>>(out);
    load_swizzled<4><<<1, 32>>>(out);
    load_swizzled<8><<<1, 32>>>(out);
    multiply_box<<<1, 128>>>(out, map_of(in, 1));
    DeviceArray<int> rows(64 * 256);
    share_box<<<2, 128>>>(rows, map_of(in, 1));
    return !out.holds(16) || !rows.holds(TWO_ONES);
}
