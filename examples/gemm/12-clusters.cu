// Two blocks, one above the other, need the same part of B. As a cluster they run at the same time, and reach
// each other's shared memory. So each loads one half, and the copy engine delivers it to both.
// Build with: -gencode=arch=compute_90a,code=[sm_90a,compute_90a]
#include "problem-bf16.cuh"

#include "pipeline.cuh"

constexpr int BLOCKS = 2, SHARE = TILE_COLUMNS / BLOCKS;

struct Shared {
    Pipeline<BLOCKS> pipeline;
    Box<Sums::WARP_ROWS> results[CONSUMER_WARPS][2];
};

__global__ void __cluster_dims__(BLOCKS, 1, 1) __launch_bounds__(THREADS)
    multiply(TENSOR_MAP a, TENSOR_MAP b, TENSOR_MAP c, dim3 pairs, int steps) {
    extern __shared__ Shared shared[];
    auto &[pipeline, results] = *shared;
    int rank = blockIdx.x % BLOCKS;
    pipeline.initialize();
    for (unsigned pair = blockIdx.x / BLOCKS, turn = 0; pair < pairs.x * pairs.y;
         pair += gridDim.x / BLOCKS, turn += steps) {
        int top = (pair / pairs.x * BLOCKS + rank) * TILE_ROWS, left = pair % pairs.x * TILE_COLUMNS;
        if (threadIdx.x == PRODUCER)
            pipeline.produce(turn, steps, [&](Stage &stage, int column, Barrier &barrier) {
                start_load(stage.a, a, top, column, barrier);
                start_multicast(stage.b.elements[rank * SHARE], b, left + rank * SHARE, column, barrier,
                                BLOCKS);
            });
        else if (threadIdx.x < PRODUCER)
            pipeline.consume(turn, steps).store(c, top, left, results[threadIdx.x / 32]);
    }
    wait_for_stores<0>();
    // The other block may still arrive at this one's barriers.
    sync_cluster();
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 pairs(tiles_of(c).x, divide_up(tiles_of(c).y, BLOCKS));
    int blocks = BLOCKS * std::min<int>(pairs.x * pairs.y, multiprocessors() / BLOCKS);
    launch_with<Shared>(multiply, blocks, THREADS, map_of(a, TILE_ROWS), map_of(b, SHARE),
                        map_of(c, Sums::WARP_ROWS), pairs, divide_up(a.columns, DEPTH));
}
