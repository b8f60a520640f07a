// The yardstick is attention without fusion, from a library: two batches of products by cuBLAS on the tensor
// cores, and a softmax in between.
// Build with: -lcublas
#include "../cublas.cuh"
#include "online.cuh"
#include "problem-attention.cuh"

__global__ void softmax(const float *scores, bf16 *weights, int length) {
    size_t row = size_t(blockIdx.x) * length;
    OnlineSum sum;
    for (int i = threadIdx.x; i < length; i += 256)
        sum.add(scores[row + i]);
    sum.join_block();
    for (int i = threadIdx.x; i < length; i += 256)
        weights[row + i] = bf16(sum.share_of(scores[row + i]));
}

// cuBLAS reads by columns, so it sees every matrix transposed, and the factors change places.
void launch(Attention all, Scratch &scratch) {
    float *scores = scratch.get(all.count_scores() * (sizeof(float) + sizeof(bf16)));
    auto *weights = reinterpret_cast<bf16 *>(scores + all.count_scores());
    int n = all.length;
    long long head = 1LL * n * DEPTH, square = 1LL * n * n;
    float scale = SCALE, one = 1, zero = 0;
    CHECK(cublasGemmStridedBatchedEx(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, DEPTH, &scale, all.keys,
                                     CUDA_R_16BF, DEPTH, head, all.queries, CUDA_R_16BF, DEPTH, head, &zero,
                                     scores, CUDA_R_32F, n, square, all.heads, CUBLAS_COMPUTE_32F,
                                     CUBLAS_GEMM_DEFAULT));
    softmax<<<all.heads * n, 256>>>(scores, weights, n);
    CHECK(cublasGemmStridedBatchedEx(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, DEPTH, n, n, &one, all.values,
                                     CUDA_R_16BF, DEPTH, head, weights, CUDA_R_16BF, n, square, &zero,
                                     all.out, CUDA_R_16BF, DEPTH, head, all.heads, CUBLAS_COMPUTE_32F,
                                     CUBLAS_GEMM_DEFAULT));
}
