// One block stays on each multiprocessor, and takes tile after tile. The pipeline never drains: while the
// consumers store one tile, the producer already loads the next.
// Build with: -gencode=arch=compute_90a,code=[sm_90a,compute_90a]
#include "problem-bf16.cuh"

#include "pipeline.cuh"

struct Shared {
    Pipeline<> pipeline;
    Box<Sums::WARP_ROWS> results[CONSUMER_WARPS][2];
};

__global__ void __launch_bounds__(THREADS)
    multiply(TENSOR_MAP a, TENSOR_MAP b, TENSOR_MAP c, dim3 tiles, int steps) {
    extern __shared__ Shared shared[];
    auto &[pipeline, results] = *shared;
    pipeline.initialize();
    for (unsigned tile = blockIdx.x, turn = 0; tile < tiles.x * tiles.y; tile += gridDim.x, turn += steps) {
        int top = tile / tiles.x * TILE_ROWS, left = tile % tiles.x * TILE_COLUMNS;
        if (threadIdx.x == PRODUCER)
            pipeline.produce(turn, steps, a, b, top, left);
        else if (threadIdx.x < PRODUCER)
            pipeline.consume(turn, steps).store(c, top, left, results[threadIdx.x / 32]);
    }
    wait_for_stores<0>();
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 tiles = tiles_of(c);
    int blocks = std::min<int>(tiles.x * tiles.y, multiprocessors());
    launch_with<Shared>(multiply, blocks, THREADS, map_of(a, TILE_ROWS), map_of(b, TILE_COLUMNS),
                        map_of(c, Sums::WARP_ROWS), tiles, divide_up(a.columns, DEPTH));
}
