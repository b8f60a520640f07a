// The loop of 6-double-buffer.cu, which the triangular ladder uses too.
#pragma once

#include "wide-tiles.cuh"

// The block computes the tile of c at `corner`, from the first `depth` columns of a.
__device__ inline void multiply_tile(Matrix a, Matrix b, Matrix c, Place corner, int depth) {
    __shared__ Tiles tiles[2];
    Sums sums;
    Share(a, b, corner, 0).store(tiles[0]);
    __syncthreads();
    Factors factors(tiles[0], 0);
    for (int start = 0, current = 0; start < depth; start += DEPTH) {
        Share next_share(a, b, corner, start + DEPTH); // Beyond the matrices, these are zeros.
#pragma unroll
        for (int k = 1; k <= DEPTH; k++) {
            if (k == DEPTH) {
                current ^= 1; // Nobody has read this buffer since the last barrier.
                next_share.store(tiles[current]);
                __syncthreads();
            }
            Factors next_factors(tiles[current], k % DEPTH);
            sums.add(factors);
            factors = next_factors;
        }
    }
    sums.store(c, corner);
}
