// The copy engine stores the results too. A warp's own store covers 16 bytes in each of eight rows, which is
// half of each sector that it touches. Now warps sort their sums in shared memory, and whole lines go out.
// Build with: -gencode=arch=compute_90a,code=[sm_90a,compute_90a]
#include "problem-bf16.cuh"

#include "pipeline.cuh"

struct Shared {
    Pipeline<> pipeline;
    Box<Sums::WARP_ROWS> results[CONSUMER_WARPS][2];
};

__global__ void __launch_bounds__(THREADS) multiply(TENSOR_MAP a, TENSOR_MAP b, TENSOR_MAP c, int steps) {
    extern __shared__ Shared shared[];
    auto &[pipeline, results] = *shared;
    int top = blockIdx.y * TILE_ROWS, left = blockIdx.x * TILE_COLUMNS;
    pipeline.initialize();
    if (threadIdx.x == PRODUCER)
        pipeline.produce(0, steps, a, b, top, left);
    else if (threadIdx.x < PRODUCER)
        pipeline.consume(0, steps).store(c, top, left, results[threadIdx.x / 32]);
    // Shared memory ends with the block.
    wait_for_stores<0>();
}

void launch(Matrix a, Matrix b, Matrix c) {
    launch_with<Shared>(multiply, tiles_of(c), THREADS, map_of(a, TILE_ROWS), map_of(b, TILE_COLUMNS),
                        map_of(c, Sums::WARP_ROWS), divide_up(a.columns, DEPTH));
}
