// Tensor cores. The tiles go through shared memory as before, but now a whole warp multiplies 16 by 16 by 16
// numbers in one call. Its lanes hold the factors and the sums between them, in "fragments".
#include "problem-bf16.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "Tensor cores take bf16 from Ampere on. Build with -arch=sm_80 or later."
#endif

#include <mma.h>

using namespace nvcuda::wmma;

// Eight warps, each with 4 by 2 fragments of sums, make a tile of 128 by 128.
constexpr int TILE = 128, DEPTH = 64, THREADS = 256, SIDE = 16, DOWN = 4, ACROSS = 2;
// A fragment is read in columns of 16-byte pieces. One more piece in each row spreads those over all banks.
constexpr int PIECE = 8, STRIDE = DEPTH + PIECE;

// What lies outside the matrix becomes zero, and so adds nothing.
__device__ void load_tile(bf16 (*tile)[STRIDE], Matrix matrix, int top, int left) {
#pragma unroll
    for (int first = 0; first < TILE * DEPTH; first += THREADS * PIECE) {
        int index = first + threadIdx.x * PIECE, row = index / DEPTH, column = index % DEPTH;
        int inside = top + row < matrix.rows ? matrix.columns - left - column : 0;
        const bf16 *from = matrix.at(top + row, left + column);
        if (inside >= PIECE)
            *reinterpret_cast<uint4 *>(&tile[row][column]) = *reinterpret_cast<const uint4 *>(from);
        else
            for (int i = 0; i < PIECE; i++)
                tile[row][column + i] = i < inside ? from[i] : bf16(0.0f);
    }
}

// Which lane holds which sum is not promised, so they are sorted out in shared memory.
__device__ void store_sums(const fragment<accumulator, SIDE, SIDE, SIDE, float> &sums, Matrix c, int top,
                           int left) {
    __shared__ __align__(32) float patches[THREADS / 32][SIDE * SIDE];
    float *patch = patches[threadIdx.x / 32];
    store_matrix_sync(patch, sums, SIDE, mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x % 32; i < SIDE * SIDE; i += 32)
        if (top + i / SIDE < c.rows && left + i % SIDE < c.columns)
            *c.at(top + i / SIDE, left + i % SIDE) = bf16(patch[i]);
    __syncwarp();
}

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ __align__(32) bf16 a_tile[TILE][STRIDE], b_tile[TILE][STRIDE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int warp = threadIdx.x / 32, warp_top = warp / 4 * DOWN * SIDE, warp_left = warp % 4 * ACROSS * SIDE;

    fragment<accumulator, SIDE, SIDE, SIDE, float> sums[DOWN * ACROSS];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int start = 0; start < a.columns; start += DEPTH) {
        load_tile(a_tile, a, top, start);
        load_tile(b_tile, b, left, start);
        __syncthreads();
        for (int k = 0; k < DEPTH; k += SIDE) {
            fragment<matrix_a, SIDE, SIDE, SIDE, bf16, row_major> a_parts[DOWN];
            // Reading B's rows as columns transposes it.
            fragment<matrix_b, SIDE, SIDE, SIDE, bf16, col_major> b_parts[ACROSS];
            for (int i = 0; i < DOWN; i++)
                load_matrix_sync(a_parts[i], &a_tile[warp_top + i * SIDE][k], STRIDE);
            for (int i = 0; i < ACROSS; i++)
                load_matrix_sync(b_parts[i], &b_tile[warp_left + i * SIDE][k], STRIDE);
            for (int i = 0; i < DOWN * ACROSS; i++)
                mma_sync(sums[i], a_parts[i / ACROSS], b_parts[i % ACROSS], sums[i]);
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < DOWN * ACROSS; i++)
        store_sums(sums[i], c, top + warp_top + i / ACROSS * SIDE, left + warp_left + i % ACROSS * SIDE);
}

void launch(Matrix a, Matrix b, Matrix c) {
    multiply<<<dim3(divide_up(c.columns, TILE), divide_up(c.rows, TILE)), THREADS>>>(a, b, c);
}
