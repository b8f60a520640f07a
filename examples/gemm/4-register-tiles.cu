// A thread keeps 8 x 8 sums in registers. It reads 8 floats of a and 8 of b from shared memory for 64
// multiply-adds, where the last step read two for each.
#include "problem.cuh"

constexpr int SUMS = 8, THREADS = 16; // Along each side of a block's tile of c.
constexpr int SIDE = SUMS * THREADS, DEPTH = 16;

// The block's threads copy the part of the matrix that starts at (top, left).
template <int ROWS, int COLUMNS>
__device__ void load_tile(float (&tile)[ROWS][COLUMNS], Matrix matrix, int top, int left) {
    unsigned thread = threadIdx.y * THREADS + threadIdx.x;
#pragma unroll
    for (int first_row = 0; first_row < ROWS; first_row += THREADS * THREADS / COLUMNS) {
        int row = first_row + thread / COLUMNS, column = thread % COLUMNS;
        tile[row][column] = matrix.at_or_zero(top + row, left + column);
    }
}

// The bounds ask the compiler to leave registers for two blocks on a multiprocessor. One computes while the
// other waits for its loads.
__global__ void __launch_bounds__(THREADS *THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ float a_tile[SIDE][DEPTH], b_tile[DEPTH][SIDE];
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    // A thread's rows and columns lie 16 apart, so that neighbouring lanes touch neighbouring floats.
    auto row = [](int i) { return i * THREADS + threadIdx.y; };
    auto column = [](int j) { return j * THREADS + threadIdx.x; };

    // An array stays in registers only if every index is a constant, so all loops over it are unrolled.
    float sums[SUMS][SUMS] = {};
    for (int start = 0; start < a.columns; start += DEPTH) {
        load_tile(a_tile, a, top, start);
        load_tile(b_tile, b, start, left);
        __syncthreads();
        // The compiler reads each float once, and uses it 8 times.
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int i = 0; i < SUMS; i++)
#pragma unroll
                for (int j = 0; j < SUMS; j++)
                    sums[i][j] += a_tile[row(i)][k] * b_tile[k][column(j)];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < SUMS; i++)
#pragma unroll
        for (int j = 0; j < SUMS; j++)
            if (c.has(top + row(i), left + column(j)))
                c.at(top + row(i), left + column(j)) = sums[i][j];
}

void launch(Matrix a, Matrix b, Matrix c) {
    dim3 blocks(divide_up(c.columns, SIDE), divide_up(c.rows, SIDE));
    multiply<<<blocks, dim3(THREADS, THREADS)>>>(a, b, c);
}
