// The yardstick of the bf16 steps: cuBLAS.
// Build with: -lcublas
#include "problem-bf16.cuh"

#include "../cublas.cuh"

// cuBLAS is column-major, and so sees each matrix transposed. It is asked for the transpose of C.
void launch(Matrix a, Matrix b, Matrix c) {
    // Or else it may round partial sums to bf16.
    CHECK(cublasSetMathMode(cublas(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    const float one = 1, zero = 0;
    int padded_k = int(Matrix::padded(a.columns)), padded_n = int(Matrix::padded(c.columns));
    CHECK(cublasGemmEx(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, c.columns, c.rows, a.columns, &one, b.elements,
                       CUDA_R_16BF, padded_k, a.elements, CUDA_R_16BF, padded_k, &zero, c.elements,
                       CUDA_R_16BF, padded_n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}
