// A ring of stages in shared memory. One thread, the producer, keeps it full, and the warpgroups consume it.
//
// Each stage has two barriers: `full` tells the consumers that its bytes have landed, and `empty` tells the
// producer that all have read it. Both sides count their turns, which gives the stage and the barriers'
// phase.
#pragma once

#include "hopper.cuh"

// The producer is the first thread of an extra warp.
constexpr int PRODUCER = GROUPS * WARPGROUP, CONSUMER_WARPS = PRODUCER / 32, THREADS = PRODUCER + 32;

// With several BLOCKS in a cluster, each producer fills a part of every block's stage. So it waits for the
// consumers of all.
template <int BLOCKS = 1> struct Pipeline {
    static constexpr int STAGES = 4;
    Stage stages[STAGES];
    Barrier full[STAGES], empty[STAGES];

    __device__ void initialize() {
        if (threadIdx.x < STAGES) {
            full[threadIdx.x].initialize(1);
            empty[threadIdx.x].initialize(BLOCKS * CONSUMER_WARPS);
        }
        BLOCKS == 1 ? __syncthreads() : sync_cluster();
    }

    // Calls load(stage, column, barrier) for each step of a tile, as soon as there is room.
    template <class Load> __device__ void produce(unsigned first_turn, int steps, Load load) {
        for (int step = 0; step < steps; step++) {
            unsigned turn = first_turn + step, index = turn % STAGES;
            // In the first round this asks for phase -1, which counts as ended.
            empty[index].wait(turn / STAGES - 1);
            full[index].arrive_and_expect(sizeof(Stage));
            load(stages[index], step * DEPTH, full[index]);
        }
    }
    __device__ void produce(unsigned first_turn, int steps, const CUtensorMap &a, const CUtensorMap &b,
                            int top, int left) {
        produce(first_turn, steps, [&](Stage &stage, int column, Barrier &barrier) {
            start_load(stage.a, a, top, column, barrier);
            start_load(&stage.b, b, left, column, barrier);
        });
    }

    // Each product starts before the one before it is awaited, so that the tensor cores never run dry.
    __device__ __forceinline__ Sums consume(unsigned first_turn, int steps) {
        // With a path round the loop, nvcc would wait after every wgmma.
        __builtin_assume(steps > 0);
        Sums sums;
        for (int step = 0; step < steps; step++) {
            unsigned turn = first_turn + step, index = turn % STAGES;
            full[index].wait(turn / STAGES);
            sums.start_product(stages[index].a[threadIdx.x / WARPGROUP], stages[index].b);
            sums.wait<1>();
            if (step > 0)
                release(turn - 1);
        }
        sums.wait<0>();
        release(first_turn + steps - 1);
        return sums;
    }
    __device__ void release(unsigned turn) {
        int lane = threadIdx.x % 32;
        if (lane < BLOCKS)
            BLOCKS == 1 ? empty[turn % STAGES].arrive() : empty[turn % STAGES].arrive_in_block(lane);
    }
};
