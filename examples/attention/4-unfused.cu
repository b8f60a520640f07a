// The formula as it is written: a kernel for the scores, one for their softmax, and one for the weighted sum
// of the values. The length x length scores cross DRAM five times.
#include "online.cuh"
#include "problem-attention.cuh"
#include "rows.cuh"

// A query's scores are a column, so that neighbouring threads touch neighbouring floats.
__device__ float &score_at(float *scores, int length, int query, int key) {
    return scores[(size_t(blockIdx.y) * length + key) * length + query];
}

__global__ void score(Attention all, float *scores) {
    __shared__ Row keys[TILE];
    Attention head = all.head(blockIdx.y);
    Query query(all.length);
    Row own;
    own.load(head.queries, query.index);
    for (int first = 0; first < all.length; first += TILE) {
        load_tile(keys, head.keys, first, all.length);
        for (int k = 0; k < min(TILE, all.length - first) && query.is_real; k++)
            score_at(scores, all.length, query.index, first + k) = own.dot(keys[k]) * SCALE;
    }
}

__global__ void softmax(float *scores, int length) {
    Query query(length);
    if (!query.is_real)
        return;
    OnlineSum sum;
    for (int key = 0; key < length; key++)
        sum.add(score_at(scores, length, query.index, key));
    for (int key = 0; key < length; key++) {
        float &value = score_at(scores, length, query.index, key);
        value = sum.share_of(value);
    }
}

__global__ void weigh(Attention all, float *scores) {
    __shared__ Row values[TILE];
    Attention head = all.head(blockIdx.y);
    Query query(all.length);
    Row sums = {};
    for (int first = 0; first < all.length; first += TILE) {
        load_tile(values, head.values, first, all.length);
#pragma unroll 2
        for (int k = 0; k < min(TILE, all.length - first); k++)
            sums.add(score_at(scores, all.length, query.index, first + k), values[k]);
    }
    if (query.is_real)
        sums.store(head.out, query.index);
}

void launch(Attention all, Scratch &scratch) {
    float *scores = scratch.get(all.count_scores() * sizeof(float));
    dim3 grid(divide_up(all.length, THREADS), all.heads);
    score<<<grid, THREADS>>>(all, scores);
    softmax<<<grid, THREADS>>>(scores, all.length);
    weigh<<<grid, THREADS>>>(all, scores);
}
