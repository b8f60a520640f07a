// Hopper's tensor cores read their factors straight from shared memory, and its copy engine puts them there.
// One thread asks for a whole tile, and a warpgroup of four warps multiplies it with wgmma. No factor passes
// through a register. hopper.cuh wraps the instructions.
// Build with: -gencode=arch=compute_90a,code=[sm_90a,compute_90a]
#include "problem-bf16.cuh"

#include "hopper.cuh"

struct Shared {
    Stage stage;
    Barrier full;
};

__global__ void multiply(TENSOR_MAP a, TENSOR_MAP b, Matrix c, int steps) {
    extern __shared__ Shared shared[];
    auto &[stage, full] = *shared;
    int top = blockIdx.y * TILE_ROWS, left = blockIdx.x * TILE_COLUMNS;
    if (threadIdx.x == 0)
        full.initialize(1);

    Sums sums;
    for (int step = 0; step < steps; step++) {
        __syncthreads();
        if (threadIdx.x == 0) {
            full.arrive_and_expect(sizeof stage);
            start_load(stage.a, a, top, step * DEPTH, full);
            start_load(&stage.b, b, left, step * DEPTH, full);
        }
        full.wait(step);
        sums.start_product(stage.a[threadIdx.x / WARPGROUP], stage.b);
        sums.wait<0>();
    }
    sums.store(c, top, left);
}

void launch(Matrix a, Matrix b, Matrix c) {
    launch_with<Shared>(multiply, tiles_of(c), GROUPS * WARPGROUP, map_of(a, TILE_ROWS),
                        map_of(b, TILE_COLUMNS), c, divide_up(a.columns, DEPTH));
}
