// The row-wise layers of neural networks, and attention.
#include "constants.h"
#include "warp.cuh"

// A block for each row.
extern "C" __global__ void softmax(const float *in, float *out, int rows, int width) {
    if (blockIdx.x >= rows)
        return;
    in += blockIdx.x * width;
    out += blockIdx.x * width;
    float largest = -INFINITY;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        largest = fmaxf(largest, in[i]);
    largest = block_reduce(largest, Maximum());
    float sum = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        sum += out[i] = expf(in[i] - largest);
    float scale = 1 / block_reduce(sum, Sum());
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[i] *= scale;
}

// A warp for each row.
extern "C" __global__ void layer_norm(const float *in, const float *gains, const float *biases, float *out,
                                      int rows, int width) {
    int lane = threadIdx.x % WARP, row = blockIdx.x * NORM_ROWS + threadIdx.x / WARP;
    if (row >= rows)
        return;
    in += row * width;
    out += row * width;
    float sum = 0, squares = 0;
    for (int i = lane; i < width; i += WARP)
        sum += in[i];
    float mean = warp_reduce(sum, Sum()) / width;
    for (int i = lane; i < width; i += WARP)
        squares += (in[i] - mean) * (in[i] - mean);
    float scale = rsqrtf(warp_reduce(squares, Sum()) / width + NORM_EPSILON);
    for (int i = lane; i < width; i += WARP)
        out[i] = (in[i] - mean) * scale * gains[i] + biases[i];
}

// Fused attention with a running softmax. A thread has one query, and the block shares tiles of keys and
// values. The grid's y is the head, and the length is a multiple of the block.
extern "C" __global__ void attention(const float *__restrict__ queries, const float *__restrict__ keys,
                                     const float *__restrict__ values, float *__restrict__ out, int length) {
    __shared__ float key_tile[KEY_TILE * HEAD], value_tile[KEY_TILE * HEAD];
    int head = blockIdx.y * length * HEAD, own = head + (blockIdx.x * blockDim.x + threadIdx.x) * HEAD;
    float query[HEAD], sums[HEAD], largest = -INFINITY, total = 0;
#pragma unroll
    for (int d = 0; d < HEAD; d++) {
        query[d] = queries[own + d] * HEAD_SCALE;
        sums[d] = 0;
    }
    for (int start = 0; start < length; start += KEY_TILE) {
        for (int i = threadIdx.x; i < KEY_TILE * HEAD; i += blockDim.x) {
            key_tile[i] = keys[head + start * HEAD + i];
            value_tile[i] = values[head + start * HEAD + i];
        }
        __syncthreads();
        for (int j = 0; j < KEY_TILE; j++) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < HEAD; d++)
                score += query[d] * key_tile[j * HEAD + d];
            float next = fmaxf(largest, score), shrink = __expf(largest - next),
                  weight = __expf(score - next);
            largest = next;
            total = total * shrink + weight;
#pragma unroll
            for (int d = 0; d < HEAD; d++)
                sums[d] = sums[d] * shrink + weight * value_tile[j * HEAD + d];
        }
        __syncthreads();
    }
#pragma unroll
    for (int d = 0; d < HEAD; d++)
        out[own + d] = sums[d] / total;
}
