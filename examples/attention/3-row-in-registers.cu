// The block keeps its row in registers, so it reads it only once, with all loads in flight together. Of a row
// that is too long for that, the rest is read twice, as in the step before.
#include "online.cuh"
#include "problem.cuh"

constexpr int THREADS = 512, KEPT = 32, BLOCKS = 2;

__global__ void __launch_bounds__(THREADS, BLOCKS) softmax(const float *in, float *out, int columns) {
    size_t first = size_t(blockIdx.x) * columns + threadIdx.x;
    int left = columns - int(threadIdx.x);
    float kept[KEPT];
    OnlineSum row;
#pragma unroll
    for (int k = 0; k < KEPT; k++) {
        kept[k] = k * THREADS < left ? in[first + k * THREADS] : -INFINITY;
        row.largest = fmaxf(row.largest, kept[k]);
    }
#pragma unroll
    for (float value : kept)
        row.sum += __expf(value - row.largest);
    for (int i = KEPT * THREADS; i < left; i += THREADS)
        row.add(in[first + i]);
    row.join_block();

#pragma unroll
    for (int k = 0; k < KEPT; k++)
        if (k * THREADS < left)
            out[first + k * THREADS] = row.share_of(kept[k]);
    for (int i = KEPT * THREADS; i < left; i += THREADS)
        out[first + i] = row.share_of(in[first + i]);
}

void launch(const float *in, float *out, int rows, int columns) {
    softmax<<<rows, THREADS>>>(in, out, columns);
}
