// Register tiles whose loads move four floats each. A block of 128 threads computes 128 x 128 elements of c.
#pragma once

#include "matrix.cuh"

constexpr int SIDE = 128, DEPTH = 8;
constexpr int SUM_ROWS = 8, SUM_COLUMNS = 16; // What one thread computes.
constexpr int THREADS_DOWN = SIDE / SUM_ROWS, THREADS_ACROSS = SIDE / SUM_COLUMNS;
constexpr int THREADS = THREADS_DOWN * THREADS_ACROSS;

struct Place {
    int row, column;
};

// The four floats from this one on, which must lie at a multiple of 16 bytes.
__device__ inline float4 &four(float &first) {
    return reinterpret_cast<float4 &>(first);
}

// In shared memory. The tile of a is transposed, so that for one k a thread's rows are neighbours, as its
// columns of b are. Its padding spreads the stores of a warp over more banks.
struct alignas(16) Tiles {
    float a[DEPTH][SIDE + 4], b[DEPTH][SIDE];
};

// A thread's share of the tiles, in registers on its way from global to shared memory.
struct Share {
    static constexpr int LOADS = SIDE * DEPTH / 4 / THREADS;
    float4 of_a[LOADS], of_b[LOADS];

    // Neighbouring lanes take neighbouring groups of four, from a tile of this width.
    __device__ static Place place(int load, int width) {
        int groups = width / 4;
        return {int(threadIdx.x / groups) + load * (THREADS / groups), int(threadIdx.x % groups) * 4};
    }
    __device__ static float4 four_or_zeros(Matrix matrix, int row, int column) {
        return matrix.has(row, column) ? four(matrix.at(row, column)) : float4{};
    }

    // Loads from the tiles that start at k = `start`, for the tile of c at `corner`.
    __device__ Share(Matrix a, Matrix b, Place corner, int start) {
#pragma unroll
        for (int load = 0; load < LOADS; load++) {
            Place in_a = place(load, DEPTH), in_b = place(load, SIDE);
            of_a[load] = four_or_zeros(a, corner.row + in_a.row, start + in_a.column);
            of_b[load] = four_or_zeros(b, start + in_b.row, corner.column + in_b.column);
        }
    }
    __device__ void store(Tiles &tiles) const {
#pragma unroll
        for (int load = 0; load < LOADS; load++) {
            Place in_a = place(load, DEPTH), in_b = place(load, SIDE);
            tiles.a[in_a.column + 0][in_a.row] = of_a[load].x;
            tiles.a[in_a.column + 1][in_a.row] = of_a[load].y;
            tiles.a[in_a.column + 2][in_a.row] = of_a[load].z;
            tiles.a[in_a.column + 3][in_a.row] = of_a[load].w;
            four(tiles.b[in_b.row][in_b.column]) = of_b[load];
        }
    }
};

// Where a thread's sum (i, j) lies in the block's tile. A thread has groups of four, and another thread the
// groups beside them: with 16 columns in one run, lanes would meet in the same banks. Lanes form squares of
// 2 x 2, in which each load is the same for two lanes, so shared memory serves both at once.
__device__ inline int row_of(int i) {
    int thread = threadIdx.x / (2 * THREADS_ACROSS) * 2 + threadIdx.x % 2;
    return (thread + i / 4 * THREADS_DOWN) * 4 + i % 4;
}
__device__ inline int column_of(int j) {
    int thread = threadIdx.x / 2 % THREADS_ACROSS;
    return (thread + j / 4 * THREADS_ACROSS) * 4 + j % 4;
}

// What a thread needs of the tiles for one k, in registers.
struct alignas(16) Factors {
    float a[SUM_ROWS], b[SUM_COLUMNS];

    __device__ Factors(Tiles &tiles, int k) {
#pragma unroll
        for (int i = 0; i < SUM_ROWS; i += 4)
            four(a[i]) = four(tiles.a[k][row_of(i)]);
#pragma unroll
        for (int j = 0; j < SUM_COLUMNS; j += 4)
            four(b[j]) = four(tiles.b[k][column_of(j)]);
    }
};

// A thread's elements of c, in registers.
struct Sums {
    float values[SUM_ROWS][SUM_COLUMNS] = {};

    // Down one column and up the next, so that each multiply-add shares a factor with the one before it. The
    // hardware keeps that factor at hand, and reads only two registers.
    __device__ void add(const Factors &factors) {
#pragma unroll
        for (int j = 0; j < SUM_COLUMNS; j++)
#pragma unroll
            for (int turn = 0; turn < SUM_ROWS; turn++) {
                int i = j % 2 ? SUM_ROWS - 1 - turn : turn;
                values[i][j] += factors.a[i] * factors.b[j];
            }
    }
    // A wide store needs four neighbouring registers. Adding zero copies the sums there, which leaves the
    // compiler free to keep each in another register bank than its factors.
    __device__ void store(Matrix c, Place corner) const {
#pragma unroll
        for (int i = 0; i < SUM_ROWS; i++)
#pragma unroll
            for (int j = 0; j < SUM_COLUMNS; j += 4) {
                int row = corner.row + row_of(i), column = corner.column + column_of(j);
                const float *sums = &values[i][j];
                if (c.has(row, column))
                    four(c.at(row, column)) = {sums[0] + 0, sums[1] + 0, sums[2] + 0, sums[3] + 0};
            }
    }
};
