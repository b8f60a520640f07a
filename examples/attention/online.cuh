// The online softmax that 2-online-softmax.cu explains, for the programs that build on it.
#pragma once

#include "reduce.cuh"

struct OnlineSum {
    float largest = -FLT_MAX, sum = 0; // of exp(value - largest)

    __device__ void add(float value) {
        float grown = fmaxf(largest, value);
        sum = sum * __expf(largest - grown) + __expf(value - grown);
        largest = grown;
    }
    __device__ void join_block() {
        float of_block = largest_of_block(largest);
        sum = sum_of_block(sum * __expf(largest - of_block));
        largest = of_block;
    }
    __device__ float share_of(float value) const {
        return __expf(value - largest) * (1 / sum);
    }
};
