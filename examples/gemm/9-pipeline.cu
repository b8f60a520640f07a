// Loads and products overlap. Warps specialise: one only loads, up to four steps ahead, and the others only
// multiply. They never all meet at a barrier. The ring of stages between them is in pipeline.cuh.
// Build with: -gencode=arch=compute_90a,code=[sm_90a,compute_90a]
#include "problem-bf16.cuh"

#include "pipeline.cuh"

__global__ void __launch_bounds__(THREADS) multiply(TENSOR_MAP a, TENSOR_MAP b, Matrix c, int steps) {
    extern __shared__ Pipeline<> pipeline[];
    int top = blockIdx.y * TILE_ROWS, left = blockIdx.x * TILE_COLUMNS;
    pipeline->initialize();
    if (threadIdx.x == PRODUCER)
        pipeline->produce(0, steps, a, b, top, left);
    else if (threadIdx.x < PRODUCER)
        pipeline->consume(0, steps).store(c, top, left);
}

void launch(Matrix a, Matrix b, Matrix c) {
    launch_with<Pipeline<>>(multiply, tiles_of(c), THREADS, map_of(a, TILE_ROWS), map_of(b, TILE_COLUMNS), c,
                            divide_up(a.columns, DEPTH));
}
