// A block for each row, which it reads three times: for the largest element, for the sum, and for the
// results.
#include "problem.cuh"
#include "reduce.cuh"

constexpr int THREADS = 256;

__global__ void softmax(const float *in, float *out, int columns) {
    size_t row = size_t(blockIdx.x) * columns;
    float largest = -FLT_MAX, sum = 0;
    for (int i = threadIdx.x; i < columns; i += THREADS)
        largest = fmaxf(largest, in[row + i]);
    largest = largest_of_block(largest);

    for (int i = threadIdx.x; i < columns; i += THREADS)
        sum += __expf(in[row + i] - largest);
    float scale = 1 / sum_of_block(sum);

    for (int i = threadIdx.x; i < columns; i += THREADS)
        out[row + i] = __expf(in[row + i] - largest) * scale;
}

void launch(const float *in, float *out, int rows, int columns) {
    softmax<<<rows, THREADS>>>(in, out, columns);
}
