// One pass finds both the largest element and the sum. The sum is kept relative to the largest so far, and
// when that grows, a factor of exp(old - new) corrects all earlier terms at once.
#include "problem.cuh"
#include "reduce.cuh"

constexpr int THREADS = 256;

__global__ void softmax(const float *in, float *out, int columns) {
    size_t row = size_t(blockIdx.x) * columns;
    float so_far = -FLT_MAX, sum = 0;
    for (int i = threadIdx.x; i < columns; i += THREADS) {
        float value = in[row + i], grown = fmaxf(so_far, value);
        sum = sum * __expf(so_far - grown) + __expf(value - grown);
        so_far = grown;
    }
    // The same correction makes the threads' sums fit together.
    float largest = largest_of_block(so_far);
    float scale = 1 / sum_of_block(sum * __expf(so_far - largest));

    for (int i = threadIdx.x; i < columns; i += THREADS)
        out[row + i] = __expf(in[row + i] - largest) * scale;
}

void launch(const float *in, float *out, int rows, int columns) {
    softmax<<<rows, THREADS>>>(in, out, columns);
}
