// One kernel, in which a score is used as soon as it is made and never stored. The online softmax allows
// that: its correction applies to the weighted sum of the values as it does to the sum of the weights. This
// is the idea of FlashAttention.
#include "problem-attention.cuh"
#include "rows.cuh"

__global__ void attend(Attention all) {
    __shared__ Row keys[TILE], values[TILE];
    Attention head = all.head(blockIdx.y);
    Query query(all.length);
    Row own, sums = {};
    own.load(head.queries, query.index);
    float largest = -FLT_MAX, sum = 0;
    for (int first = 0; first < all.length; first += TILE) {
        load_tile(keys, head.keys, first, all.length);
        load_tile(values, head.values, first, all.length);
        for (int k = 0; k < min(TILE, all.length - first); k++) {
            float score = own.dot(keys[k]) * SCALE;
            if (score > largest) { // rare after the first few keys
                float correction = __expf(largest - score);
                sum *= correction;
                sums.scale(correction);
                largest = score;
            }
            float weight = __expf(score - largest);
            sum += weight;
            sums.add(weight, values[k]);
        }
    }
    sums.scale(1 / sum);
    if (query.is_real)
        sums.store(head.out, query.index);
}

void launch(Attention all, Scratch &) {
    attend<<<dim3(divide_up(all.length, THREADS), all.heads), THREADS>>>(all);
}
