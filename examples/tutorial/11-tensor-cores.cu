// One warp multiplies a 16 x 16 matrix full of 0.1 by one full of 1, on the tensor cores.
#include <cuda_fp16.h>
#include <mma.h>
#include <stdio.h>

using namespace nvcuda::wmma;

__global__ void multiply(const half *a, const half *b, float *c) {
    // A fragment is one lane's share of a matrix. All 32 lanes make each of these calls together.
    fragment<matrix_a, 16, 16, 16, half, row_major> a_share;
    fragment<matrix_b, 16, 16, 16, half, row_major> b_share;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(a_share, a, 16);
    load_matrix_sync(b_share, b, 16);
    fill_fragment(sums, 0.0f);
    mma_sync(sums, a_share, b_share, sums);
    store_matrix_sync(c, sums, 16, mem_row_major);
}

int main() {
    half *a, *b;
    float *c;
    cudaMallocManaged(&a, 256 * sizeof(half));
    cudaMallocManaged(&b, 256 * sizeof(half));
    cudaMallocManaged(&c, 256 * sizeof(float));
    for (int index = 0; index < 256; index++) {
        a[index] = __float2half(0.1f);
        b[index] = __float2half(1.0f);
    }
    multiply<<<1, 32>>>(a, b, c);
    cudaDeviceSynchronize();
    printf("c[0] is %f\n", c[0]);
    cudaFree(a);
    cudaFree(b);
    return cudaFree(c) != cudaSuccess;
}
